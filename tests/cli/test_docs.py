"""Runs the commands, and compiles the code, of the help, the README and the docs.

In an sh block, a line that runs pcsem or an example is run among the files of prepare_scenes.py;
it trains lightly, to save time. Other lines must parse, and the scripts that they name must
exist. A c block is a whole program, file-level code or a function's body.
"""

import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from support import BUILD, COMMANDS, SCENES, SOURCE, ProgramTest

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
RUNNABLE = re.compile(r"(\./)?(pcsem|build/pcsem|build/examples/\w+) ")
PRELUDE = "".join(f"#include <{name}.h>\n" for name in ("pcsem/pcsem", "math", "stdio", "stdlib"))
PRELUDE += "".join(f"extern pcsem_{n} *{n};\n" for n in "context scene model infer classes".split())
PRELUDE += "extern const pcsem_labels *labels;\n"


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def shell(*arguments: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    command = ["bash", "-o", "pipefail", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Documented(ProgramTest):
    def run_lines(self, lines: list[str]) -> None:
        """Runs them in order, in a fresh folder."""
        self.setUp()
        os.symlink(BUILD, "build")
        for line in lines:
            with self.subTest(line):
                if ".laz" in line and not (SCENES / "tile.laz").exists():
                    line = line.replace(".laz", ".las")
                # test_commands.py runs the demo; here its arguments are only parsed.
                line = re.sub(r"pcsem demo[^#]*", r"\g<0> --help ", line)
                line = re.sub(r"pcsem (train|cv)", r"\g<0> --effort 0.02", line)
                result = shell("-c", line)
                if not re.search("unknown back end '(lp|mip)'", result.stderr):
                    self.assertEqual(result.returncode, 0, result.stderr)


class Help(Documented):
    def test_each_command_has_examples_that_run(self) -> None:
        for command in COMMANDS:
            text = self.succeeds(f"{command} --help").stdout
            self.assertEqual(text, self.succeeds(f"help {command}").stdout)
            self.assertIn(f"\n  {command} ", self.succeeds("--help").stdout)
            examples = re.findall(rf"^  (pcsem {command} .*)$", text, re.M)
            self.assertTrue(examples, command)
            self.run_lines(examples)

    def test_the_man_page_has_every_option(self) -> None:
        manual = (BUILD / "pcsem.1").read_text().replace("\\-", "-")
        for command in COMMANDS:
            text = self.succeeds(f"{command} --help").stdout
            for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M):
                self.assertRegex(manual, rf"\n\.B .*{option}\s")
        if shutil.which("groff"):
            self.assertEqual(shell("-c", "groff -man -ww -z " + str(BUILD / "pcsem.1")).stderr, "")


class Pages(Documented):
    def test_commands(self) -> None:
        for page in PAGES:
            script = "".join(blocks(page, "sh"))
            self.assertEqual(shell("-n", "-c", script).stderr, "", page.name)
            for path in re.findall(r"(?<![\w/])(?:scripts|tests|examples)/[\w./-]+\w", script):
                self.assertTrue((SOURCE / path).exists(), f"{page.name}: {path}")
            lines = script.replace("\\\n", " ").splitlines()
            self.run_lines([line for line in lines if RUNNABLE.match(line) and "$" not in line])

    def test_options_exist(self) -> None:
        known = "".join(self.succeeds(f"{command} --help").stdout for command in COMMANDS)
        known += self.succeeds("--help").stdout
        for name in ("command-line", "training", "surveys", "formats"):
            text = (SOURCE / "docs" / f"{name}.md").read_text()
            for option in re.findall(r"`(--[a-z-]+)", text):
                self.assertTrue(re.search(rf"{option}\s", known), f"{name}.md: {option}")

    def test_code(self) -> None:
        compiler = shlex.split(os.environ.get("CC", "cc"))
        flags = ["-std=c11", "-Wall", "-Wno-unused", "-Werror", f"-I{SOURCE}/include"]
        for page in PAGES:
            for code in blocks(page, "c"):
                if "int main(" not in code:
                    file_level = re.search(r"^(static .*\{$|typedef |#include )", code, re.M)
                    code = PRELUDE + (code if file_level else f"int f(void) {{{code}return 0;}}")
                Path("code.c").write_text(code)
                command = [*compiler, *flags, "-fsyntax-only", "code.c"]
                result = subprocess.run(command, capture_output=True, text=True, check=False)
                with self.subTest(page.name):
                    self.assertEqual(result.returncode, 0, result.stderr)

    def test_links_and_names(self) -> None:
        headers = "".join(path.read_text() for path in (SOURCE / "include" / "pcsem").iterdir())
        for page in PAGES:
            text = page.read_text()
            with self.subTest(page.name):
                links = re.findall(r"\]\((?!\w+://)([\w./-]+)(?:#[\w-]+)?\)", text)
                self.assertEqual([link for link in links if not (page.parent / link).exists()], [])
                calls = re.findall(r"\b(pcsem_\w+)\(", text)
                self.assertEqual([call for call in calls if f"{call}(" not in headers], [])


if __name__ == "__main__":
    unittest.main()
