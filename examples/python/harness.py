#!/usr/bin/python3
"""The end of a test harness: symbolicates the test's profiles, and judges the result."""

import sys

import symbolicate


def main(profiles: str, symbols: str, output: str) -> int:
    symbolicator = symbolicate.Symbolicator(symbols=[symbols])
    try:
        report = symbolicator.run([profiles], output, min_coverage=50)
    except symbolicate.Error as error:
        print(error, file=sys.stderr)
        return 2

    for profile in report.profiles:
        print(f"{profile.member or profile.input}: {profile.status} {profile.error or ''}")
    for module in report.modules:
        print(f"{module.name}: {module.status}")
    print(f"{report.coverage:g}% of frames have a name")
    return report.exit_code


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: harness.py PROFILES SYMBOLS OUTPUT")
    sys.exit(main(*sys.argv[1:]))
