"""Options that run a part of the tests: a quick one for everyday work, and one for the other Blender versions."""

# With `--other-version`, this many seeds of each property test are run.
FEW_SEEDS = 2


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only the first case of each test, and no slow test")
    parser.addoption("--other-version", action="store_true", help="no example's render, and only the first seeds")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: its first case takes over 1.5 s, so --fast leaves it out")
    config.addinivalue_line("markers", "one_version: a long render or seeded shot, which --other-version leaves out")


def pytest_collection_modifyitems(config, items):
    kept, dropped, seeds = [], [], {}
    tests = set()
    for item in items:
        test, marks = item.nodeid.partition("[")[0], {mark.name for mark in item.iter_markers()}
        is_wanted = True
        if config.getoption("--fast"):
            is_wanted = test not in tests and marks.isdisjoint({"slow", "one_version"})
        elif config.getoption("--other-version"):
            seed = item.callspec.params.get("seed") if hasattr(item, "callspec") else None
            place = seeds.setdefault(test, {}).setdefault(seed, len(seeds[test]))
            is_wanted = "one_version" not in marks and place < FEW_SEEDS
        tests.add(test)
        (kept if is_wanted else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept
