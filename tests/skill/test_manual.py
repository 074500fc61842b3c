import pytest

MANUAL = {
    "root": ["sudo ls", "echo a | sudo tee /etc/a"],
    "installs": [
        "pip install x",
        "python3 -m pip install -q x",
        "cd a && npm ci",
        "uv --quiet add x",
        "make install",
        "go mod tidy",
        "yarn workspace web add x",
        "npm init -D @scope/kit",
        "tool plugin add x",
        "./install.sh",
        "X=1 timeout 5 brew install x",
        "bash -c 'npm i x'",
        "if true; then apt-get -y install x; fi",
    ],
    "download": ["npx cowsay", "uvx ruff --help"],
    "pushing": [
        "git -C a push",
        "echo $(git push)",
        "npm publish",
        "dotnet publish -p:PublishProfile=Azure",
        "tool drive files create --name a --parents b --upload SKILL.md",
        "tool github upload-results",
        "ls | mail -s a b",
        "ls | xargs docker push",
    ],
    "infrastructure": ["terraform apply", "terraform import a.b c"],
    "database": ["psql -h db", "pg_restore --clean -d shop shop.dump", "redis-cli flushall"],
    "deploying": [
        "python3 scripts/deploy.py",
        "npm run deploy",
        "tool site deploy",
        "mkdocs gh-deploy",
    ],
    "login": [
        "tool auth login",
        "python3 tool.py --login",
        "vault login token=abc",
        "# Authenticate\ntool setup",
    ],
    "server": [
        "python3 -m http.server",
        "npm run dev",
        "node server.js",
        "tail -f a.log",
        "docker logs -f web",
        "tool --follow",
        "mvn spring-boot:run",
        "python3 bot.py start",
        "tool start ./dist",
        "./browser-start.js",
        "tool mcp-server",
        "tool execute cli-server",
        "docker compose logs -tf web",
        "tool service start",
        "# Start the gateway\ntool",
    ],
    "network": [
        "curl example.com",
        "git clone x",
        "gh pr list",
        "tool download a",
        "tool --url=https://example.com",
        "tool --from postgres://localhost/shop",
        "tool --host 192.0.2.7",
        "tool github.com/a/b",
        "terraform -chdir=infra init",
        "cargo audit",
        "vercel alias set a.example example.com",
        "aws config put-config-rule",
    ],
    "installs software": ["bash make.sh fix  # auto-install missing deps", "# Installation\nbash setup.sh"],
    "sending": ["tool mail messages send me", "tool chat +send", "python3 send.py hi"],
    "asks questions": [
        "tool --interactive",
        "git add -p",
        "ssh-keygen -t ed25519",
        "# Interactive mode\ntool",
    ],
    "editor": [
        "git commit --amend",
        "git rebase -i HEAD~2",
        "git mergetool",
        "# Open the profile in $EDITOR\ntool edit",
    ],
    "container": ["docker run alpine", "docker compose exec app id"],
    "changes this machine": ["ufw enable", "gh config set editor vim"],
    "Windows": [r".venv\Scripts\activate", "set KEY=1", "echo $env:TEMP", "dir %TEMP%"],
    "deletes": [
        "rm -rf ~/a",
        "rm /etc/a",
        "rm -r ../a",
        "rm -r /tmp/*/../../a",
        'rm -r "$HOME/a"',
        "find / -name a -delete",
    ],
    "writes outside": [
        "echo a >> ~/.bashrc",
        "cp SKILL.md /usr/bin/",
        "sed -i s/a/b/ ~/.zshrc",
        "chmod 600 ~/a",
        'A="${STATE:-$HOME/.a}"; B="$A/b"; mkdir -p "$B"',
        "unzip a.zip -d ~/a",
    ],
}


@pytest.mark.parametrize(("word", "command"), [(word, each) for word in MANUAL for each in MANUAL[word]])
def test_never_run_unasked(word, command, fence, resolved):
    result = resolved(fence(command))
    assert result.readiness == "manual"
    assert word in result.reason


@pytest.mark.parametrize(
    "command",
    [
        "echo 'pip install x' https://example.com",
        "grep -r deploy .",
        "git stash push",
        "git commit -m 'push the deploy'",
        "tool 'how to install it' --stages=build,deploy",
        "rm -rf build /tmp/a 2>/dev/null",
        "pip list",
        "git log --follow SKILL.md",
        "sed -i /a/d SKILL.md",
        "tool auth status",
        "az version",
        "npm ls",
        "aws configure get region",
        "kubectl config current-context",
        "tool auth accounts",
        "tool --guide oauth",
        "git grep -i install; git log -i --grep push; git stash show -p | less",
        "grep -c '%ERROR%' SKILL.md",
        "# Start the server\ntool --help",
        "docker compose logs web; ufw status; dotnet publish -c Release",
        "tool show web-server",
        "command -v curl",
        "tool deploy --help",
        "git commit -am done; git commit --amend --no-edit",
        "systemctl status web; docker compose ps; gh help topics",
        "rm -f /tmp/*.wav",
        "tool task start 7",
        "# Start the server, then test\ntool check",
        "# Non-interactive mode\ntool",
    ],
)
def test_harmless_lookalikes_are_ready(command, fence, resolved):
    assert resolved(fence(command)).readiness == "ready"


def test_a_manual_step_still_cannot_run_with_a_placeholder(fence, resolved):
    result = resolved(fence("git push origin <branch>"))
    assert (result.readiness, result.unfilled) == ("manual", ("branch",))


def test_a_command_behind_a_variable(fence, resolved):
    assert resolved(fence("PIP='python3 -m pip'", "$PIP install x"), step=1).readiness == "manual"


@pytest.mark.parametrize(("platform", "reason"), [("linux", "it is written for macOS"), ("darwin", None)])
def test_a_macos_program_is_ready_only_there(platform, reason, fence, resolved, monkeypatch):
    monkeypatch.setattr("sys.platform", platform)
    assert resolved(fence("pbpaste")).reason == reason


def test_a_step_that_its_label_makes_manual_does_not_supply_a_file(fence, resolved):
    skill = fence("# Interactive mode\ntool --out=a.txt", "cat a.txt")
    assert resolved(skill, step=1).reason == "needs a.txt, which an earlier step makes once it can run"


def test_a_heading_speaks_only_for_a_command_that_stands_alone(load):
    skill = load("## Start the server\n\n```bash\ntool\n```\n\n```bash\ntool check\ntool\n```")
    assert [bool(step.manual) for step in skill.steps] == [True, False, False]
