"""The default install has neither extra."""

import os

import pytest

from tests.lms.fake_lms import INSTRUCTOR, FakeLms, LmsUser
from tests.support import ROOT, fairmark, write
from tests.web.serving import Server, Visitor, text

pytestmark = pytest.mark.docker
HIDING = """
import sys
for name in ("pylti1p3", "authlib", "jwt", "jwcrypto", "joserfc"):
    sys.modules[name] = None
"""


def test_a_backup_of_a_connected_course_is_restored_and_served(start, tmp_path):
    with start() as first, FakeLms("moodle") as lms:
        teacher = lms.add(LmsUser("t1", roles=INSTRUCTOR), LmsUser("s1", "Zoë O'Neil"))
        lms.register(first.ines)
        lms.connect(first.ines, teacher)
    hidden = {"PYTHONPATH": os.pathsep.join([str(write(tmp_path, {"sitecustomize.py": HIDING})), str(ROOT)])}
    env = first.env | hidden
    assert fairmark("backup", tmp_path / "backup.zip", cwd=first.course, env=env).returncode == 0
    old_home = first.home.rename(tmp_path / "old")
    assert fairmark("restore", tmp_path / "backup.zip", cwd=first.course, env=env).returncode == 0
    (old_home / "secret").rename(first.home / "secret")  # so that Ines is still signed in

    with Server(first.course, env=hidden) as site:
        ines = Visitor(site, first.ines.cookies)
        assert "Zoë O'Neil" in text(ines.get("/people/"))
        assert "pip install 'fairmark[lti]'" in text(ines.get("/lms/"))
        assert ines.get("/lti/keys/").status_code == ines.get("/oidc/").status_code == 404
        assert site.rows("SELECT title FROM lms_lmscourse") == [("Course c1",)]
