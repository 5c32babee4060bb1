"""`pathviz analyze`."""

import argparse
import json
from pathlib import Path

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.judging import add_analysis_options, analysis_words, judge_source, open_to_judge
from pathviz.cli.loading import play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.errors import error_at
from pathviz.formats import file_kinds
from pathviz.formats.output import write_bytes
from pathviz.formats.rules import rules_for
from pathviz.reports import findings_output
from pathviz.sharing.page import as_page
from pathviz.sharing.repeating import Choice
from pathviz.sharing.report import make_report
from pathviz.sharing.runs import RunFaults, Subject, examine
from pathviz.sources.opening import kind_of


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording, a trace, a navmesh, or a Posthoc trace of one search")
    add_rules(parser)
    add("--all-searches", action="store_true", help="audit every search, which is also the default")
    add_analysis_options(parser)
    add("--junit", type=Path, metavar="F.xml", help="write JUnit XML")
    add("--html", type=Path, metavar="F.html", help="write the page of `pathviz report`")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, settings = resources.find(arguments.file), settings_from(arguments)
    rules, content = rules_for(path, arguments.rules), open_to_judge(arguments, settings)
    junit, html = checked_options(arguments, junit=file_kinds.JUNIT, html=file_kinds.REPORT)
    if kind_of(content) == "map":
        raise error_at(path, None, "this is only a map, with no run")
    source = play_content(content)
    report, findings = judge_source(arguments, path, source, rules)
    if junit:
        write_bytes(junit, findings_output.as_junit(report))
    if html:
        source.rules = rules
        subject = Subject.of(source, source.name, path, settings.map_options, analysis_words(arguments))
        write_bytes(
            html, as_page(make_report([examine(subject, RunFaults(findings, report.notes))], Choice())).encode()
        )
    facts = {"findings": report.findings, "notes": report.notes}
    print(json.dumps(facts) if arguments.json else findings_output.as_text(report))
    return Exit.CHECK_FAILED if report.findings else Exit.SUCCESS
