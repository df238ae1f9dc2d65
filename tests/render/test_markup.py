from xml.etree import ElementTree

from markdown_it import MarkdownIt

from spio_cli.render.markup import latex_table, markdown_table


def test_a_markdown_parser_gets_the_cells_back_as_text():
    names = ["a|b", r"a\|b", "*a* _b_ `c` ~~d~~", "<b>&amp;</b>", "![a](b)", "row_mean", "a__b__", "\\"]
    text = markdown_table(["file", "n"], [[name, "1"] for name in names], is_numeric=[False, True])
    table = ElementTree.fromstring(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))
    rows = table.findall("tbody/tr")
    assert [(row[0].text, len(row[0])) for row in rows] == [(name, 0) for name in names]
    assert rows[0][1].get("style") == "text-align:right"


def test_latex_has_no_command_from_a_cell():
    rows = [[r"[a]_\input{b}%", "1.5×"], ["c&d--e\n", "2"]]
    expected = r"""
        \begin{tabular}{lr} \hline
        file & n \\ \hline
        {[}a]\_\textbackslash{}input\{b\}\% & 1.5$\times$ \\
        c\&d-{}-e\textbackslash{}n & 2 \\ \hline
        \end{tabular}
    """
    assert latex_table(["file", "n"], rows, is_numeric=[False, True]).split() == expected.split()
