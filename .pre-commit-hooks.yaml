- id: spio-verify
  name: spio verify
  description: Check that sparse-matrix files are sound. Set `files` for those with other names, and `args` to ask more.
  entry: spio verify --pre-commit
  language: python
  # One process sees all the files of a matrix, and uses every core itself.
  require_serial: true
  files: |
    (?x)(
      \.(mtx|csr|rsio|rocsparseio|petsc|h5ad|bsp\.h5|hb|rua|rsa|smtx|bsmtx|libsvm|svmlight|metis|edges)
      | (barcodes|features|genes)\.tsv
    )(\.(gz|bz2|xz|zst))?$
