"""The table that ends a run."""

from collections import defaultdict

_EXAMPLES = 4


def _by_kind(title, results, kinds_in, with_examples=True):
    numbers = defaultdict(list)
    for result in results:
        for kind in kinds_in(result):
            numbers[kind].append(result["number"])
    yield f"{title}:" if numbers else f"{title}: none"
    for kind, shots in sorted(numbers.items(), key=lambda item: -len(item[1])):
        examples = "   such as " + " ".join(map(str, shots[:_EXAMPLES])) if with_examples else ""
        yield f"  {kind:<44}{len(shots):>10,}{examples}"


def _greatest(title, results, name, style):
    if best := max((result for result in results if name in result), key=lambda result: result[name], default=None):
        yield f"{title:<46}{best[name]:>10{style}}   in shot {best['number']}"


def table(results, seconds):
    checked = [result for result in results if "samples" in result]
    counts = {
        "Shots drawn": len(results),
        "Baked and checked": len(checked),
        "Of those, touching something": sum(result["touched"] for result in checked),
        "Impacts": sum(result["impacts"] for result in checked),
        "Times sampled": sum(result["samples"] for result in checked),
    }
    yield from (f"{title:<46}{count:>10,}" for title, count in counts.items())
    yield from _greatest("Deepest in a face, short of a breach", checked, "depth", ".3%")
    yield from _greatest("Deepest in another body, short of a breach", checked, "overlap", ".3%")
    yield from _greatest("Deepest of a solid, short of a breach", checked, "solid_depth", ".3%")
    yield from _greatest("Slowest bake, in processor seconds", results, "bake_seconds", ".1f")
    yield f"{'Processor seconds':<46}{sum(result.get('seconds', 0) for result in results):>10,.0f}"
    yield f"{'Seconds':<46}{seconds:>10,.0f}"
    yield from _by_kind("Shots by mode", checked, lambda result: [result["mode"]], with_examples=False)
    yield from _by_kind("Shots with", checked, lambda result: result["tags"], with_examples=False)
    yield from _by_kind("Warnings", checked, lambda result: result["warnings"])
    yield from _by_kind("Breaches that a warning named", checked, lambda result: result["excused"])
    yield from _by_kind("Refusals", [r for r in results if "refusal" in r], lambda result: [result["refusal"]])
    yield from _by_kind("FAILURES", results, lambda result: {kind for kind, _ in result["failures"]})
