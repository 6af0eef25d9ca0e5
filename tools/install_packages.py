"""install_packages.py PREFIX SPEC...: what `./dev` runs where there is no conda or mamba."""

import asyncio
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    # rattler takes a build string only after spaces: "name * build".
    specs = [spec.replace("=*=", " * ") for spec in specs]
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
