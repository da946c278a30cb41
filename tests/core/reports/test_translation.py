import ast
import tomllib
from pathlib import Path
from string import Formatter

import shiwake

PACKAGE = Path(shiwake.__file__).parent


def sentences_in_source():
    for path in (PACKAGE / "reports").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("_"), [ast.Constant(english)]):
                    yield english
                case ast.Call(ast.Name("quantity"), [_, ast.Constant(noun)]):
                    yield f"{{count}} {noun}"


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


def test_every_sentence_has_one_translation_with_the_same_placeholders():
    files = (PACKAGE / "reports/ja").iterdir()
    pairs = [x for file in files for x in tomllib.loads(file.read_text(encoding="utf-8")).items()]
    assert sorted(english for english, _ in pairs) == sorted(set(sentences_in_source()))
    for english, japanese in pairs:
        assert placeholders(english) == placeholders(japanese)
