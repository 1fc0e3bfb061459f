"""Writes the man page and the shell completions from the program's help: PROGRAM FOLDER."""

import gzip
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Entry:
    """An option, a positional argument or a subcommand."""

    term: str
    text: str

    @property
    def flags(self) -> list[str]:
        return re.findall(r"(?:^|,)(--?[\w-]+)", self.term)

    @property
    def takes_value(self) -> bool:
        return " " in self.term

    @property
    def choices(self) -> str:
        """The values that the term spells out, as in "--split pages" or "--format a|b"."""
        value = re.fullmatch(r"\S+ \{?([a-z|,]+)\}?", self.term)
        return re.sub("[|,]", " ", value[1]) if value else ""


@dataclass
class Help:
    prose: list[str] = field(default_factory=list)
    sections: dict[str, list[Entry]] = field(default_factory=dict)

    @property
    def options(self) -> list[Entry]:
        return [entry for section in self.sections.values() for entry in section if entry.flags]


def parse_help(text: str) -> Help:
    column = len(re.findall(r"^  \S.*?  +", text[text.index(":\n") :], re.MULTILINE)[0])
    page = Help()
    entries: list[Entry] | None = None
    for line in text.splitlines():
        if re.fullmatch(r"\w[\w ,]*:", line):
            entries = page.sections.setdefault(line[:-1], [])
        elif entries is None or not line.startswith("  "):
            page.prose.append(line)
        elif not line[:column].strip():
            entries[-1].text = f"{entries[-1].text} {line.strip()}".strip()
        else:
            end = column if re.fullmatch(r" \S", line[column - 1 : column + 1]) else len(line)
            entries.append(Entry(line[:end].strip(), line[end:]))
    return page


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def man_section(page: Help) -> list[str]:
    lines = [f".PP\n{roff(line.strip())}" for line in page.prose if line]
    for heading, entries in page.sections.items():
        lines.append(f".SS {heading}")
        lines += [f".TP\n\\fB{roff(entry.term)}\\fR\n{roff(entry.text)}" for entry in entries]
    return lines


def man_page(version: str, top: Help, commands: dict[str, Help]) -> list[str]:
    lines = [f'.TH SYMBOLICATE 1 "" "{version}"', ".nh", ".ad l", ".SH NAME"]
    lines += ["symbolicate \\- turn raw-address profiles into profiles people can read"]
    lines += [".SH DESCRIPTION", *man_section(top)]
    for name, page in commands.items():
        lines += [f".SH {roff('symbolicate ' + name)}", *man_section(page)]
    return [*lines, ".SH SEE ALSO", "The manual, in share/doc/symbolicate under the prefix."]


def bash(commands: dict[str, Help]) -> list[str]:
    lines = ["_symbolicate() {", "  local flags words=", "  case ${COMP_WORDS[1]} in"]
    # `run` comes last, since it is what any other first word means.
    for name in sorted(commands, key="run".__eq__):
        options = commands[name].options
        flags = " ".join(flag for option in options for flag in option.flags)
        lines += [f"    {'*' if name == 'run' else name})", f"      flags='{flags}'"]
        for option in filter(lambda option: option.choices, options):
            after = "|".join(option.flags)
            lines.append(f"      case $3 in {after}) words='{option.choices}' ;; esac")
        lines.append("      ;;")
    return lines + [
        "  esac",
        "  if [[ $2 == -* ]]; then",
        "    words=$flags",
        "  elif ((COMP_CWORD == 1)); then",
        f"    words='{' '.join(commands)}'",
        "    compopt -o plusdirs 2>/dev/null",
        "  fi",
        '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")',
        "}",
        "complete -o default -F _symbolicate symbolicate",
    ]


def zsh(commands: dict[str, Help]) -> list[str]:
    lines = ["#compdef symbolicate", f"((CURRENT == 2)) && compadd {' '.join(commands)}"]
    lines.append("case $words[2] in")
    for name in sorted(commands, key="run".__eq__):
        lines.append(f"  {'*' if name == 'run' else name}) _arguments \\")
        for option in commands[name].options:
            text = re.sub(r"[][\\:]", r"\\\g<0>", option.text)
            values = f"({option.choices})" if option.choices else "_files"
            value = f":value:{values}" if option.takes_value else ""
            lines += [f"    {shlex.quote(f'*{flag}[{text}]{value}')} \\" for flag in option.flags]
        lines.append("    '*:file:_files' ;;")
    return [*lines, "esac"]


def fish(commands: dict[str, Help]) -> list[str]:
    lines = [f"complete -c symbolicate -n __fish_use_subcommand -a '{' '.join(commands)}'"]
    others = " ".join(name for name in commands if name != "run")
    for name, page in commands.items():
        seen = "__fish_seen_subcommand_from"
        when = f"not {seen} {others}" if name == "run" else f"{seen} {name}"
        for option in page.options:
            words = ["complete", "-c", "symbolicate", "-n", when, "-d", option.text]
            for flag in option.flags:
                words += ["-l" if flag.startswith("--") else "-s", flag.lstrip("-")]
            words += ["-r"] * option.takes_value + ["-fa", option.choices] * bool(option.choices)
            lines.append(shlex.join(words))
    return lines


def main(program: str, folder: str) -> None:
    def ask(*arguments: str) -> str:
        return subprocess.check_output([program, *arguments], text=True)

    version = ask("--version").strip()
    top = parse_help(ask("--help").removesuffix(ask("run", "--help")))
    commands = {e.term: parse_help(ask(e.term, "--help")) for e in top.sections["Commands"]}
    for name, lines in {
        "symbolicate.1.gz": man_page(version, top, commands),
        "symbolicate.bash": bash(commands),
        "_symbolicate": zsh(commands),
        "symbolicate.fish": fish(commands),
    }.items():
        data = "\n".join([*lines, ""]).encode()
        Path(folder, name).write_bytes(gzip.compress(data, mtime=0) if ".gz" in name else data)


if __name__ == "__main__":
    main(*sys.argv[1:])
