"""A hook finds its modules by a shorter way, and must find the same ones."""

import pkgutil
from importlib import import_module
from importlib.machinery import PathFinder

import uptake
from uptake.hooks.finder import OwnModules


def facts(spec):
    return spec.origin, spec.cached, spec.parent, spec.submodule_search_locations, type(spec.loader)


def test_every_module_is_found_as_python_finds_it():
    names = [module.name for module in pkgutil.walk_packages(uptake.__path__, "uptake.")]
    assert {"uptake.core.redaction", "uptake.core.redaction.scan"} <= {*names}
    for name in names:
        path = import_module(name.rpartition(".")[0]).__path__
        assert facts(OwnModules().find_spec(name, path)) == facts(PathFinder.find_spec(name, path))


def test_the_rest_is_left_to_python():
    assert OwnModules().find_spec("json.decoder", import_module("json").__path__) is None
    assert OwnModules().find_spec("uptake.missing", uptake.__path__) is None
