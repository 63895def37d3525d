"""Printing the benchmarks' results, and remembering which of them cannot be trusted."""

faulty = []  # the measures that had a problem

_MAX_PROBLEMS_SHOWN = 3
_MAX_PROBLEM_CHARACTERS = 300


def show(measure, result, problems=()):
    """Print one result, and under it any reasons why it is not a complete one."""
    print(f"{measure:52} {result}", flush=True)
    if problems:
        faulty.append(measure)
    for problem in problems[:_MAX_PROBLEMS_SHOWN]:
        print(f"    INCOMPLETE: {problem[:_MAX_PROBLEM_CHARACTERS]}", flush=True)
    if len(problems) > _MAX_PROBLEMS_SHOWN:
        print(f"    and {len(problems) - _MAX_PROBLEMS_SHOWN} more", flush=True)


def show_detail(detail):
    """Print a further line of the last result."""
    print(f"    {detail}", flush=True)


def by_kind(counts):
    """Word a Counter as "2 biorxiv, 1,000 pubmed"."""
    return ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items())) or "none"
