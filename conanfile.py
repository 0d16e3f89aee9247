"""The Conan 2 recipe. `conan create .` builds the package. Each optional module is an option."""

import re
from pathlib import Path
from typing import ClassVar

from conan import ConanFile
from conan.errors import ConanException
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout

# The modules that each module builds on.
BASES: dict[str, list[str]] = {
    "io": [],
    "sql": ["io"],
    "history": ["io"],
    "net": ["io", "history"],
    "inspect": ["io", "history", "sql"],
    "tbb": [],
}
LIBRARIES: dict[str, list[str]] = {
    "io": ["pugixml/[>=1.11 <2]", "zstd/[>=1.4 <2]"],
    "sql": ["sqlite3/[>=3.38 <4]"],
    "net": ["enet/[>=1.3.13 <1.4]", "libsodium/[>=1.0.12 <2]"],
    "inspect": ["libmicrohttpd/[>=0.9.71 <2]"],
    "tbb": ["onetbb/[>=2021]"],
}
# inlay::io needs these only while it is compiled.
HEADERS: list[str] = ["nlohmann_json/[>=3.10 <4]", "rapidjson/[>=1.1 <2]", "xxhash/[>=0.8 <2]"]


class Inlay(ConanFile):  # type: ignore[misc]
    name = "inlay"
    description = "An entity component system for C++20"
    package_type = "library"
    settings = "os", "compiler", "build_type", "arch"
    options: ClassVar = {name: [True, False] for name in ["shared", *BASES]}
    default_options: ClassVar = {name: name not in ("shared", "tbb") for name in options}
    exports_sources = (
        "CMakeLists.txt",
        "cmake/*",
        "include/*",
        "src/*",
        "python/*",
        "scripts/inlay_gdb.py",
    )

    def modules(self) -> list[str]:
        """Those that are on. Turning one off turns off those that build on it."""
        return [
            module
            for module, bases in BASES.items()
            if all(self.options.get_safe(name) for name in [module, *bases])
        ]

    def set_version(self) -> None:
        text = (Path(self.recipe_folder) / "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.findall(r"project\(inlay VERSION ([\d.]+)", text)[0]

    def requirements(self) -> None:
        for module in self.modules():
            for library in LIBRARIES.get(module, []):
                # Inlay's CMake package looks for each by its header, even where it is a DLL.
                self.requires(library, transitive_headers=True, transitive_libs=True)
        if "io" in self.modules():
            for library in HEADERS:
                self.requires(library, visible=False)

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        CMakeDeps(self).generate()
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["BUILD_TESTING"] = False
        toolchain.cache_variables["INLAY_MODULES"] = ";".join(self.modules())
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        # CMake skips a module whose dependency it cannot use, and the options would then be untrue.
        for module in self.modules():
            if not (Path(self.package_folder) / f"lib/cmake/inlay/inlay_{module}.cmake").exists():
                raise ConanException(f"inlay::{module} was skipped. CMake's output says why.")

    def package_info(self) -> None:
        # Users get Inlay's own CMake package, which has its targets, flags and functions.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/inlay"]
