"""Prints the public API and CLI, a line for each function, method, class and command."""

import dataclasses
import inspect
import re

from typer.main import get_command

import lexigraph
from lexigraph.cli import app


def signature(function):
    found = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in found.parameters.values()]
    return re.sub(r"\bself(, )?", "", str(found.replace(parameters=bare, return_annotation=found.empty)))


def members(name, owner):
    made = dataclasses.is_dataclass(owner) or inspect.isfunction(owner.__init__)
    yield name + (signature(owner) if made else f" extends {owner.__base__.__name__}")
    for member, value in inspect.getmembers(owner):
        if not member.startswith("_") and inspect.isfunction(value):
            yield f"{name}.{member}{signature(value)}"


def commands(path, command):
    options = (
        "|".join(p.opts + p.secondary_opts) + ("!" if p.required else "" if p.default is None else f"={p.default}")
        for p in command.params
    )
    yield " ".join([path, *options])
    for name, below in sorted(getattr(command, "commands", {}).items()):
        yield from commands(f"{path} {name}", below)


def lines():
    for name in sorted(lexigraph.__all__):
        value = getattr(lexigraph, name)
        yield from (
            members(name, value) if inspect.isclass(value) else [name + (signature(value) if callable(value) else "")]
        )
    yield from commands("lexigraph", get_command(app))


if __name__ == "__main__":
    print(*lines(), sep="\n")
