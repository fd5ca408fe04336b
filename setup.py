"""The one build step that pyproject.toml cannot describe: a .pth file at the top of site-packages."""

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPth(build_py):
    def run(self) -> None:
        super().run()
        # An editable install packs what is in install_lib, and nothing from build_lib.
        top = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        self.copy_file("grader/game_grader.pth", top)


setup(cmdclass={"build_py": BuildWithPth})
