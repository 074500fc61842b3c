import pytest

ENGLISH = """
## Parameters

| Name | Type | Required | Description |
|---|---|---|---|
| `city` | string | yes | The city |
| start_date | string | no | First day, YYYY-MM-DD |
| days | integer | no | 1-14, default 3 |
| unit | string | no | One of: c, f. Default: c |
| json | boolean | no | As JSON |
"""
CHINESE = """
## 输入参数

| 参数名 | 类型 | 必填 | 说明 |
|---|---|---|---|
| city | string | 是 | 城市 |
| start_date | 字符串 | 否 | 日期，格式为YYYY-MM-DD |
| days | 整数 | 否 | 天数（1到14），默认3天 |
| unit | string | 否 | 可选值：c、f，默认为 c |
| json | 布尔 | 否 | 输出 JSON |
"""
SCRIPT = {"scripts/forecast.py": "parser.add_argument('--start-date')", "scripts/_util.py": ""}


@pytest.mark.parametrize("table", [ENGLISH, CHINESE])
def test_a_table_becomes_a_schema_and_a_step(table, load, resolved):
    skill = load(table, SCRIPT)
    properties = skill.parameters["properties"]
    assert {
        name: {k: v for k, v in each.items() if k != "description"} for name, each in properties.items()
    } == {
        "city": {"type": "string"},
        "start_date": {"type": "string", "format": "date"},
        "days": {"type": "integer", "default": 3, "minimum": 1, "maximum": 14},
        "unit": {"type": "string", "enum": ["c", "f"], "default": "c"},
        "json": {"type": "boolean"},
    }
    assert (skill.parameters["required"], skill.diagnostics, len(skill.steps)) == (["city"], (), 1)
    assert resolved(skill).unfilled == ("city",)
    command = resolved(skill, {"city": "-a b", "start_date": "2024-02-29", "json": "true"}).command
    assert (
        command
        == "python3 scripts/forecast.py --city='-a b' --start-date 2024-02-29 --days 3 --unit c --json"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("days", "2.5"), ("days", "15"), ("unit", "k"), ("start_date", "2023-02-29"), ("json", "maybe")],
)
def test_wrong_values_are_refused(name, value, load, resolved):
    result = resolved(load(ENGLISH, SCRIPT), {"city": "x", name: value})
    assert result.unfilled == (name,)
    assert result.reason.startswith(f"{name} must be")


@pytest.mark.parametrize(
    ("description", "rules"),
    [
        ("Format: json, csv or md (default: json)", {"enum": ["json", "csv", "md"], "default": "json"}),
        ("`asc` (default) or `desc`", {"enum": ["asc", "desc"], "default": "asc"}),
        ("Unit (metric/imperial)", {"enum": ["metric", "imperial"]}),
        (r"a \| b", {"enum": ["a", "b"]}),
        (
            "单位：celsius（摄氏）或 fahrenheit（华氏），默认 celsius",
            {"enum": ["celsius", "fahrenheit"], "default": "celsius"},
        ),
        ('Defaults to "hello world".', {"default": "hello world"}),
        ("Month as YYYY-MM", {"pattern": "^[0-9]{4}-[0-9]{2}$"}),
        ("日期，YYYY-MM-DD，默认今天", {"format": "date"}),
        ("A city, e.g.: Paris, Rome", {}),
        ("城市名称，如：北京、上海", {}),
        ("File or folder", {}),
        ("Defaults to the current folder", {}),
        ("YYYY-MM-DD or `today`", {}),
    ],
)
def test_what_a_description_states(description, rules, load):
    skill = load(f"## Parameters\n|Name|Type|Required|Description|\n|-|-|-|-|\n|a|string|no|{description}|\n")
    schema = skill.parameters["properties"]["a"]
    assert {key: value for key, value in schema.items() if key not in ("type", "description")} == rules


def test_faulty_rows_are_reported(load):
    skill = load(ENGLISH + "| a b | string | no | |\n| c | colour | maybe | |\n| city | string | no | |\n")
    assert [each.line for each in skill.diagnostics] == [15, 16, 16, 17]


def test_other_tables_are_just_tables(load):
    assert load(ENGLISH.replace("Parameters", "Fields")).parameters is None
    assert load(ENGLISH.replace("Required", "Since")).parameters is None


def test_a_table_for_an_mcp_tool(load, resolved):
    skill = load(f"Calls mcp__sky__forecast.\n{ENGLISH}")
    assert skill.steps[0].kind == "tool"
    command = resolved(skill, {"city": "x", "json": "false"}).command
    assert command.endswith("mcp__sky__forecast --city=x --days=3 --unit=c --json=false")
