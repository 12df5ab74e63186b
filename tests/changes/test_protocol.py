"""The change protocol, on throw-away repositories that share nothing with this project."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/change_control.py"
IDENTITY = {
    "GIT_AUTHOR_NAME": "Ann",
    "GIT_COMMITTER_NAME": "Ann",
    "GIT_AUTHOR_EMAIL": "ann@example.invalid",
    "GIT_COMMITTER_EMAIL": "ann@example.invalid",
    "GIT_CONFIG_GLOBAL": os.devnull,
}
SETTINGS = """
since = "{since}"
guarded = ["src", ":!src/tests", "change-control.toml"]
lock = "lock"
surface = ["cat", "src/surface.json"]
dependencies = ["sed", "-n", "s/^daemon //p", "lock"]
units = ["src/*.service"]
ignored = []
[matrix]
Sandbox = ["sandbox", "units"]
Supply = ["dependencies"]
Limits = ["limits"]
Data = ["fields"]
"""
READ = {"subject": "read", "action": "allow"}
CONNECT = {"subject": "connect", "action": "allow"}
SURFACE = {"sandbox": {"rules": [READ]}, "limits": {"log_rate": 1024}, "fields": ["ts"]}
LOCK = "daemon serde v1\nclient ureq v3\n"
REVIEW = "- Reviewer: Bob\n- Found: Nothing.\n- Done: Nothing was needed.\n"
PAGE = "changes/001-work.md"


class Protocol(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.git("init", "-q", "-b", "main")
        self.write("lock", LOCK)
        self.write("src/a.service", "[Service]\nPrivateNetwork=yes\n")
        self.surface()
        self.write("change-control.toml", SETTINGS.format(since=""))
        self.commit()
        self.release()

    def release(self):
        # Committing this would need a change of its own, so git is told to overlook it.
        head = self.run_("git", "rev-parse", "HEAD").stdout.strip()
        self.git("update-index", "--assume-unchanged", "change-control.toml")
        self.write("change-control.toml", SETTINGS.format(since=head))

    def run_(self, *command):
        environment = os.environ | IDENTITY
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True, check=False
        )

    def git(self, *arguments):
        done = self.run_("git", *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit(self, old, new):
        text = (self.root / PAGE).read_text()
        self.assertIn(old, text)
        self.write(PAGE, text.replace(old, new))

    def surface(self, **parts):
        self.write("src/surface.json", json.dumps(SURFACE | parts))

    def commit(self, *options):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", *options)

    def commit_code(self):
        self.commit("-s", "--trailer", "Change: 001")

    def draft(self, review=REVIEW, before="", **after):
        self.assertEqual(self.run_(sys.executable, SCRIPT, "start", "Work").returncode, 0)
        text = (self.root / PAGE).read_text()
        text = re.sub(r"## (Intent|Risks|Rollback)\n", r"\g<0>Words.\n", text)
        text = re.sub(
            r"\| (\w+) \| \| \| \|",
            lambda row: f"| {row[1]} | {before} | {after.get(row[1], 'Unchanged')} | Low |",
            text,
        )
        self.write(
            PAGE, text.replace("- Reviewer:\n- Found:\n- Done:\n", review) if review else text
        )

    def specify(self, **parts):
        self.draft(**parts)
        self.commit()

    def change_code(self):
        self.write("src/main.rs", "fn main() {}")
        self.commit_code()

    def assert_passes(self):
        done = self.run_(sys.executable, SCRIPT, "check")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def assert_refused(self, *phrases):
        done = self.run_(sys.executable, SCRIPT, "check")
        self.assertEqual(done.returncode, 1)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def test_a_declared_and_reviewed_change_passes(self):
        self.specify(
            before="`PrivateNetwork=yes` goes",
            Sandbox="It may dial out (`connect`)",
            Supply="`hex` joins",
            Limits="A client may log 64 KiB a second (`log_rate`)",
            Data="The caller's `country`",
        )
        self.surface(
            sandbox={"rules": [CONNECT, READ]}, limits={"log_rate": 65536}, fields=["ts", "country"]
        )
        self.commit_code()
        self.write("lock", LOCK + "daemon hex v1\n")
        self.write("src/a.service", "[Service]\n")
        self.commit_code()
        self.assert_passes()

    def test_work_outside_the_daemon_needs_no_file(self):
        self.write("client/main.rs", "fn main() {}")
        self.write("src/tests/a.rs", "")
        self.write("lock", LOCK + "client csv v1\n")
        self.commit()
        self.assert_passes()

    def test_no_trailer(self):
        self.specify()
        self.write("src/main.rs", "")
        self.commit("-s")
        self.assert_refused("touches src/main.rs", "needs one trailer 'Change: NNN'")

    def test_the_daemons_part_of_the_lock_is_guarded(self):
        self.write("lock", LOCK.replace("serde v1", "serde v2"))
        self.commit("-s")
        self.assert_refused("touches lock", "needs one trailer")

    def test_no_sign_off(self):
        self.specify()
        self.write("src/main.rs", "")
        self.commit("--trailer", "Change: 001")
        self.assert_refused("git commit -s")

    def test_a_file_that_comes_with_its_code(self):
        self.draft()
        self.change_code()
        self.assert_refused("its parent holds no changes/001-NAME.md", "before the code")

    def test_an_empty_review(self):
        self.specify(review=None)
        self.change_code()
        self.assert_refused("its review is empty: have someone else read it")

    def test_a_review_that_comes_after_the_code(self):
        self.specify(review=None)
        self.change_code()
        self.edit("- Reviewer:\n- Found:\n- Done:\n", REVIEW)
        self.commit()
        self.assert_refused("its review is empty")

    def test_the_author_as_reviewer(self):
        self.specify(review=REVIEW.replace("Bob", "ann <ann@example.invalid>"))
        self.change_code()
        self.assert_refused("its reviewer is its author")

    def test_a_model_that_does_not_say_so(self):
        self.specify(review=REVIEW.replace("Bob", "A second model"))
        self.change_code()
        self.assert_refused("add 'model-reviewed'")

    def test_an_unfilled_template(self):
        self.run_(sys.executable, SCRIPT, "start", "Work")
        self.commit()
        self.change_code()
        self.assert_refused("'Intent' is empty", "'Supply' lacks After or Risk")

    def test_an_undeclared_system_call(self):
        self.specify(Limits="`connect` is in the wrong row")
        self.surface(sandbox={"rules": [CONNECT, READ]})
        self.commit_code()
        self.assert_refused("`connect` is added", "under After in the row 'Sandbox'")

    def test_an_undeclared_condition_on_a_call(self):
        self.specify()
        self.surface(sandbox={"rules": [READ | {"action": "allow if granted"}]})
        self.commit_code()
        self.assert_refused("`read` is changed")

    def test_an_undeclared_dependency(self):
        self.specify()
        self.write("lock", LOCK + "daemon openssl v1\n")
        self.commit_code()
        self.assert_refused("`openssl` is added", "row 'Supply'")

    def test_an_undeclared_field(self):
        self.specify()
        self.surface(fields=["ts", "address"])
        self.commit_code()
        self.assert_refused("`address` is added", "row 'Data'")

    def test_an_undeclared_loss_of_hardening(self):
        self.specify(Sandbox="`PrivateNetwork=yes` stays")
        self.write("src/a.service", "[Service]\n")
        self.commit_code()
        self.assert_refused("`PrivateNetwork=yes` is removed", "under Before")

    def test_a_limit_other_than_the_declared_one(self):
        self.specify(Limits="A client may log 64 KiB a second (`log_rate`). The disk has 64 MiB")
        self.surface(limits={"log_rate": 64 << 20})
        self.commit_code()
        self.assert_refused("`log_rate` is changed, at 67,108,864")

    def test_a_change_that_grows_is_reviewed_again_first(self):
        self.specify()
        self.change_code()
        self.edit("| Data |  | Unchanged", "| Data |  | The caller's `country`")
        self.commit()
        self.surface(fields=["ts", "country"])
        self.commit_code()
        self.assert_refused("amended after its last review")

        self.git("reset", "-q", "HEAD^")
        self.git("checkout", "src")
        self.edit(REVIEW, REVIEW * 2)
        self.commit()
        self.surface(fields=["ts", "country"])
        self.commit_code()
        self.assert_passes()

    def test_a_declaration_that_comes_after_the_code(self):
        self.specify()
        self.surface(fields=["ts", "country"])
        self.commit_code()
        self.edit("| Data |  | Unchanged", "| Data |  | The caller's `country`")
        self.edit(REVIEW, REVIEW * 2)
        self.commit()
        self.change_code()
        self.assert_refused("`country` is added")

    def test_a_commit_cannot_take_the_guard_off_itself(self):
        self.git("update-index", "--no-assume-unchanged", "change-control.toml")
        settings = (self.root / "change-control.toml").read_text()
        self.write("change-control.toml", re.sub("guarded = .*", 'guarded = ["x"]', settings))
        self.commit("-s")
        self.assert_refused("touches change-control.toml")

    def test_the_exemption_cannot_follow_a_name(self):
        self.write("change-control.toml", SETTINGS.format(since="HEAD"))
        self.assert_refused("40 digits")

    def test_a_released_change_is_closed(self):
        self.specify()
        self.release()
        self.change_code()
        self.assert_refused("has been released: start a new one")

    def test_a_merge_cannot_carry_an_edit(self):
        self.git("checkout", "-qb", "side")
        self.write("notes", "a")
        self.commit()
        self.git("checkout", "-q", "main")
        self.git("merge", "-q", "--no-ff", "--no-commit", "side")
        self.write("src/main.rs", "")
        self.commit("-s")
        self.assert_refused("touches src/main.rs")

    def test_a_clean_merge_passes(self):
        self.git("checkout", "-qb", "side")
        self.specify()
        self.change_code()
        self.git("checkout", "-q", "main")
        self.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
        self.assert_passes()

    def test_a_file_stays_for_good(self):
        self.specify()
        self.git("rm", "-q", PAGE)
        self.commit()
        self.assert_refused("stays for good")

    def test_measure_lists_uncommitted_differences(self):
        self.surface(fields=["ts", "country"])
        done = self.run_(sys.executable, SCRIPT, "measure")
        self.assertEqual(done.stdout, "Data: `country` is added\n")
