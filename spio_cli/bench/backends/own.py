"""Between the protocol of a backend and spio's own products."""

from collections.abc import Callable
from typing import Any, TypeVar

from spio_cli.bench.protocol import Job, Problem, Skip
from spio_cli.compute.contract import Multiplication, Product, Unsuited

AnyProduct = TypeVar("AnyProduct", bound=Product)


def product_for(problem: Problem, make: Callable[[Multiplication], AnyProduct]) -> AnyProduct:
    task = Multiplication(
        matrix=problem.matrix,
        nnz=problem.nnz,
        algorithm=problem.algorithm,
        alpha=problem.alpha,
        beta=problem.beta,
        transpose=problem.transpose,
        columns=problem.x.shape[1] if problem.x.ndim == 2 else None,
        order=problem.order,
        threads=problem.threads,
    )
    try:
        return make(task)
    except Unsuited as refusal:
        raise Skip(refusal.message) from refusal


def job_of(product: Product, problem: Problem, result: Callable[[], Any], close: Callable[[], None] | None) -> Job:
    repacking = product.repacking._asdict() if product.repacking else {}
    return Job(product.bound(problem.x, problem.y), result, close=close, **repacking)
