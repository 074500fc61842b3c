from dataclasses import replace
from pathlib import Path

import click

from solo.cli.options import FILE, json_option, print_json, run_options, skill_argument
from solo.cli.report import opened, print_files, print_verdict
from solo.cli.steps import report_steps
from solo.engine.options import Options, layered
from solo.engine.plan import CHECKS
from solo.engine.products import export
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.history import output
from solo.skill.load import load_skill


@click.command()
@skill_argument
@click.option("--step", "ids", multiple=True, metavar="ID", help="Run only this step, without checks.")
@click.option("--input", "input_file", type=FILE, help="A model skill's input; stdin for any other skill.")
@click.option(
    "--output", "output_file", type=click.Path(dir_okay=False, path_type=Path), help="Save the steps' stdout."
)
@click.option(
    "--output-dir", type=click.Path(file_okay=False, path_type=Path), help="Save the files that the run made."
)
@click.option(
    "--dry-run", is_flag=True, help="Show the commands, or a model skill's request, and send nothing."
)
@run_options
@json_option
def command(
    root: Path,
    ids: tuple[str, ...],
    input_file: Path | None,
    output_file: Path | None,
    output_dir: Path | None,
    dry_run: bool,
    options: Options,
    as_json: bool,
) -> int:
    """Run a skill afresh on a private copy of its files: its checks and every ready step."""
    if input_file:
        options = _with_input(root, options, input_file)
    if dry_run:
        return _dry_run(root, ids, options, as_json)
    if output_file and not output_file.absolute().parent.is_dir():
        raise click.BadParameter(f"the folder {output_file.parent} does not exist.", param_hint="--output")
    with opened(root, options, as_json) as runner:
        _refuse_wrong_values(runner, options)
        if problem := runner.state.revision.problem:
            runner.report(problem)
        elif ids:
            runner.run_steps(ids, "cli")
        else:
            runner.run("cli")
        failed = print_verdict(runner, as_json) not in ("passed", "partial", "idle")
        if not as_json:
            print_files(runner)
        if output_dir:
            click.echo(f"saved {export(runner, output_dir)} files to {output_dir}", err=True)
        if output_file and not failed:
            _save_stdout(runner, output_file)
        return int(failed)


def _with_input(root: Path, options: Options, file: Path) -> Options:
    if load_skill(root).model:
        name = f"input/{file.name}"
        return layered(options, Options(files={name: file}, values={"input": name}))
    from solo.engine.uploads import keep

    with file.open("rb") as content:
        return replace(options, stdin=keep(content))


def _refuse_wrong_values(runner: Runner, options: Options) -> None:
    for plan in runner.state.revision.plans:
        if options.values.keys() & set(plan.resolved.unfilled):
            runner.filled(plan.step.id)


def _save_stdout(runner: Runner, file: Path) -> None:
    with file.open("wb") as target:
        for attempt in runner.state.results.values():
            if attempt.kind not in CHECKS:
                target.writelines(output.stdout(attempt.log))


def _dry_run(root: Path, ids: tuple[str, ...], options: Options, as_json: bool) -> int:
    with Runner(root, replace(options, dry_run=True, isolated=load_skill(root).model is not None)) as runner:
        runner.refuse_unknown(options.values)
        plans = [runner.plan(id) for id in ids]
        if runner.skill.model and not runner.state.revision.problem:
            return _show_request(runner, as_json)
        return report_steps(runner, as_json, plans)


def _show_request(runner: Runner, as_json: bool) -> int:
    """A script has to run to make its request. It runs offline, and the recorder keeps the request back."""
    from solo.cli.calls import planned_calls, print_planned
    from solo.engine.recording import calls_model

    step = next(step for step in runner.skill.steps if calls_model(runner.skill, step))
    runner.use(replace(runner.options, internet=False))
    runner.run_steps([step.id], "dry run", network=False)
    attempt = runner.state.results[step.key]
    calls = planned_calls(attempt.recording)
    if not calls:
        raise SoloError(f"The step made no model request. Its output:\n{output.tail(attempt.log)}")
    if as_json:
        print_json({"calls": calls})
    else:
        print_planned(calls)
    return 0
