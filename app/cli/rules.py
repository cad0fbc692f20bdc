"""The command that shows what the laws ask for."""

import datetime

import click
import msgspec

from smallprint.api.arguments import parse_day
from smallprint.cli import options
from smallprint.conf.region import load_regions
from smallprint.conf.rule_files import bundled_laws, law_groups, load_laws
from smallprint.conf.rules import SOURCED, Laws, Rule, Rules


@click.command()
@click.argument("name", required=False)
@click.option("--date", metavar="YYYY-MM-DD", help="Show the version in force on this day. Default: today.")
@options.as_json
def rules(name: str | None, date: str | None, as_json: bool) -> None:
    """List the laws, or the requirements of one. NAME may be a rule file of your own.

    \b
    Examples:
      smallprint rules
      smallprint rules ccpa-regs --date 2021-06-01
    """
    laws, day = load_laws(name or bundled_laws()), parse_day(date) or datetime.date.today()
    if as_json:
        in_force = [msgspec.structs.replace(law, rules=tuple(rule.on(day) for rule in law.rules)) for law in laws]
        click.echo(msgspec.json.encode(in_force))
    elif name:
        for law in laws:
            _show_law(law, day)
    else:
        _show_laws(laws)


def _protected(law: Rules) -> str:
    """Return the name of the place whose people the law protects."""
    return load_regions()[law.protects].name if law.protects else "any place"


def _show_laws(laws: Laws) -> None:
    """Print a table with a row for each law."""
    from smallprint.cli.terminal import line, table

    rows = [
        (law.law, law.name, _protected(law), str(min(rule.in_force_from for rule in law.rules)), len(law.rules))
        for law in laws
    ]
    table(("Law", "Name", "Protects people in", "From", "Requirements"), rows)
    groups = ", ".join(f"{group} ({len(members)} laws)" for group, members in law_groups().items())
    line(f"--rules takes these, rule files, and the groups {groups}. `smallprint rules LAW` shows one.")


def _show_law(law: Rules, day: datetime.date) -> None:
    """Print one law's requirements and concerns as they stood on the day, and what it asks for that is not checked."""
    from smallprint.cli.terminal import line

    counted = " A right counts whoever it is granted to." if law.counts_any_region else ""
    line(f"{law.name} ({law.law}), as of {day}. It protects people in {_protected(law)}.{counted}")
    for rule in law.rules:
        line("")
        line(f"{rule.title} ({rule.mandate})")
        for text in _details(rule.on(day)):
            line(f"  {text}")
    if cases := [case for case in law.concerns if case.is_in_force(day)]:
        line("")
        line("It raises these concerns:")
    for text in dict.fromkeys(f"{case.title} ({case.concern}): {case.citation}" for case in cases):
        line(f"  - {text}")
    if law.unchecked:
        line("")
        line("It also asks for these, which are not checked:")
    for text in law.unchecked:
        line(f"  - {text}")
    line("")
    line(law.caveat)


def _details(rule: Rule) -> list[str]:
    """Return the lines that describe a rule: its demand, condition, exception, citation and dates."""
    details = [f"{rule.requires}."]
    if rule.condition:
        details.append(f"Required only if {rule.condition.text}.")
    if rule.accepts_none:
        details.append(f"Also met by saying that {rule.exception or 'you do not do it'}.")
    changed = ", ".join(map(str, rule.dates[1:]))
    since = f"From {rule.in_force_from}" + (f"; changed {changed}" if changed else "")
    return [*details, f"{rule.citation} ({SOURCED[rule.sourced]}). {since}."]
