import pytest

from solo.skill.load import load_skill

STEPS = """\
steps:
  - command: "echo one"
    working_dir: "."
    timeout: 5
# a comment, not a heading
  - name: Second
    command: |
      echo <two>
      pip install x
    working_dir: ./a/../b
    timeout: 6
    on_failure: retry:2
"""
CHECKS = """\
pre_check:
- command: true
  expected_exit_code: 0
post_check:
- {command: ls, expected_exit_code: 2}
"""
HEAD = "---\nname: demo\ntrigger: [a, b, c]\nscope: [src/**]\nrequires: [sh]\n---\n"
TEXT = f"{HEAD}## Execution\n{STEPS}\nProse after it.\n\n- a bullet\n\n## Validation\n{CHECKS}"


def faults(skill):
    return [each.code for each in skill.diagnostics], skill.broken


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace(STEPS, f"```yaml\n{STEPS}```\n")], ids=["bare", "fenced"]
)
def test_a_whole_contract(text, load, resolved):
    skill = load(text + "\n```bash\necho not a step\n```\n")
    assert (skill.contract, skill.scope, faults(skill)) == (True, ("src/**",), ([], False))
    pre, one, two, post = skill.steps
    assert [step.id for step in skill.steps] == ["pre-1", "1", "2", "post-1"]
    assert (one.on_failure, one.timeout, pre.on_failure, post.expected_exit_code) == ("abort", 5, "abort", 2)
    assert (two.title, two.working_dir, two.retries, two.on_failure) == ("Second", "b", 2, "abort")
    assert "echo one" in skill.text.split("\n")[one.line - 1]
    assert "echo <two>" in skill.text.split("\n")[two.line - 1]
    result = resolved(skill, step=2)
    assert (result.readiness, result.command) == ("ready", "echo <two>\npip install x")


@pytest.mark.parametrize(
    ("old", "new", "code", "refused"),
    [
        ("trigger: [a, b, c]\n", "", "missing-trigger", False),
        ("[a, b, c]", "[a, b, b]", "few-triggers", False),
        ("requires: [sh]\n", "", "missing-requires", False),
        ("scope: [src/**]\n", "", "missing-scope", False),
        ("[src/**]", "['**/*']", "catch-all-scope", True),
        ("[src/**]", "['./**']", "catch-all-scope", True),
        ("[src/**]", "[../x]", "invalid-scope", True),
        ("[src/**]", "[]", "invalid-scope", True),
        ("[src/**]", "\n  - **/*", "invalid-yaml", True),
        ("[sh]", "[nodejs 18]", "invalid-requires", False),
        ("[sh]", "['a; b']", "invalid-requires", True),
        ("[sh]", "[sh]\nconstraints: ['min-ram: lots']", "invalid-constraints", True),
        ("[sh]", "[sh]\nconstraints: ['gpu: yes']", "unknown-constraint", False),
        ("[sh]", "[sh]\nprovides: [installation, rollback]", "unimplemented-capability", False),
        ("    timeout: 5\n", "", "missing-field", False),
        ("timeout: 5", "timeout: 1.5", "invalid-field", True),
        ("timeout: 5", "timeout: 0", "invalid-field", True),
        ("timeout: 5", "timeout: 5\n    retries: 2", "unknown-field", False),
        ("./a/../b", "a/../../b", "invalid-working-dir", True),
        ("./a/../b", "/b", "invalid-working-dir", True),
        ("retry:2", "ignore", "invalid-on-failure", True),
        ('command: "echo one"', "name: x", "missing-command", True),
        ('"echo one"', "[ -f x ]", "missing-command", True),
        ('"echo one"', '"echo one', "invalid-steps", True),
        ("# a comment, not a heading", "And then:", "stray-step", True),
        (STEPS, "```bash\nls\n```\n", "missing-steps", True),
        (f"## Validation\n{CHECKS}", "", "missing-validation", False),
        ("pre_check:\n- command: true\n  expected_exit_code: 0\n", "", "missing-check", False),
    ],
)
def test_each_broken_rule(old, new, code, refused, load):
    assert old in TEXT
    assert faults(load(TEXT.replace(old, new))) == ([code], refused)


def test_a_fault_names_its_line(load):
    skill = load(TEXT.replace("retry:2", "ignore"))
    assert "on_failure" in skill.text.split("\n")[skill.diagnostics[0].line - 1]


@pytest.mark.parametrize(
    "body", ["## Execution\n", "## Execution\nsteps:\n  - run: ls\n", f"````md\n## Execution\n{STEPS}````\n"]
)
def test_the_heading_alone_means_nothing(body, load):
    skill = load(f"{body}\n```sh\nls\n```")
    assert (skill.contract, [step.kind for step in skill.steps]) == (False, ["derived"])


def test_requirements(make_contract):
    requires = [
        "nodejs >= 18.0.0",
        "maven-3.8+",
        "python",
        "API_KEY",
        "ssh-key",
        {"dns-resolver": "internal"},
    ]
    skill = load_skill(
        make_contract("ls", requires=requires, constraints=["target-os: macos", "min-ram: 2GB"])
    )
    assert [(each.kind, each.names, each.operator, each.value) for each in skill.requirements] == [
        ("tool", ("node",), ">=", "18.0.0"),
        ("tool", ("mvn",), ">=", "3.8"),
        ("tool", ("python3",), None, None),
        ("env", ("API_KEY",), None, None),
        ("ssh-key", (), None, None),
        ("network", (), None, None),
        ("os", ("darwin",), None, None),
        ("ram", (), ">=", str(2 * 1024**3)),
    ]


def test_only_the_script_of_a_declared_step_is_rewritten(make_contract, resolved):
    command = "python scripts/x.py data/in.txt /tmp/a; sh x.py; sh vendor/scripts/x.py"
    result = resolved(load_skill(make_contract(command, files={"scripts/x.py": ""})), step=1, workspace=())
    assert result.rewrites == (("scripts/x.py", '"$SKILL_DIR/scripts/x.py"'),)
    assert result.readiness == "ready"
