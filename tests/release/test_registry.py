import hashlib
from dataclasses import replace

import pytest

from solo.errors import SoloError
from solo.release.archive import Archive, Refused
from solo.release.registry import publish
from tests.release.nginx import TOKEN, registry

ARCHIVE = Archive("demo", "1.0.0", b"the first bytes", (), ())


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("SOLO_REGISTRY_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("SOLO_REGISTRY_USER", raising=False)
    with registry(tmp_path) as url:
        yield url


def test_a_version_is_uploaded_once_and_never_overwritten(url, tmp_path):
    folder = tmp_path / "files/skills/demo/1.0.0"
    assert publish(ARCHIVE, f"{url}/skills/") == (f"{url}/skills/demo/1.0.0/demo.skill", True)
    with pytest.raises(Refused, match="same contents"):
        publish(ARCHIVE, f"{url}/skills")
    assert publish(ARCHIVE, f"{url}/skills", skip_existing=True)[1] is False
    with pytest.raises(Refused, match="other contents"):
        publish(replace(ARCHIVE, data=b"other"), f"{url}/skills", skip_existing=True)
    assert (folder / "demo.skill").read_bytes() == ARCHIVE.data
    digest = hashlib.sha256(ARCHIVE.data).hexdigest()
    assert (folder / "demo.skill.sha256").read_text() == f"{digest}  demo.skill\n"
    assert (tmp_path / "access.log").read_text().count("PUT") == 2


def test_an_upload_that_was_cut_off_is_finished(url, tmp_path):
    (folder := tmp_path / "files/skills/demo/1.0.0").mkdir(parents=True)
    (folder / "demo.skill").write_bytes(ARCHIVE.data)
    publish(ARCHIVE, f"{url}/skills")
    assert (folder / "demo.skill.sha256").exists()


def test_a_wrong_token_is_explained_and_not_shown(url, monkeypatch):
    monkeypatch.setenv("SOLO_REGISTRY_TOKEN", "the-wrong-token")
    with pytest.raises(SoloError, match=r"401 Unauthorized\. Set SOLO_REGISTRY_TOKEN") as error:
        publish(ARCHIVE, f"{url}/skills")
    assert "the-wrong-token" not in str(error.value)


def test_the_token_follows_no_redirect_and_a_user_makes_it_a_password(url, tmp_path, monkeypatch):
    with pytest.raises(SoloError, match="follows no redirect"):
        publish(ARCHIVE, f"{url}/moved")
    monkeypatch.setenv("SOLO_REGISTRY_USER", "me")
    publish(ARCHIVE, f"{url}/open")
    log = (tmp_path / "access.log").read_text()
    assert "/elsewhere" not in log
    assert "PUT /open/demo/1.0.0/demo.skill Basic bWU6" in log


@pytest.mark.parametrize("version", [None, "../1.0.0", ".."])
def test_a_version_must_be_one_folder(url, version):
    with pytest.raises(Refused, match="needs a version"):
        publish(replace(ARCHIVE, version=version), f"{url}/skills")


def test_an_address_that_would_expose_the_token_is_refused(url):
    with pytest.raises(SoloError, match="no password"):
        publish(ARCHIVE, url.replace("//", "//me:password@"))
    with pytest.raises(SoloError, match="unencrypted"):  # this very server, under a name not known as local
        publish(ARCHIVE, url.replace("127.0.0.1", "127.1"))
