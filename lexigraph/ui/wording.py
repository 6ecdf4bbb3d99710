"""How the app words the settings and actions that messages point at: by its own fields and pages."""

import lexigraph

COLUMN_LABELS = {
    "header": "First row",
    "word_column": "Column of words",
    "text_column": "Column of text",
    "id_column": "Column of ids",
    "head_column": "Column of heads",
    "tail_column": "Column of tails",
    "relation_column": "Column of relations",
    "relation": "One relation for all rows",
    "head_name_column": "Names of the heads",
    "tail_name_column": "Names of the tails",
    "weight_column": "Column of weights",
    "property_columns": "Other columns to keep",
}
_UPLOAD_OPTIONS = {
    "base": "Base model",
    "layout": "Text files hold",
    "dev": "Held-out text",
    "language": "Language",
    "limit": "Most rows",
}
_OTHER_LABELS = {
    "name": "Name",
    "kind": "Taken for",
    "append": "Where it goes",
    "run": "Model",
    "contact": "Contact",
    "candidates": "Candidates to compare",
    "timeout": "Time limit (s)",
}
_OPTIONS = [option for kind in lexigraph.MODEL_KINDS.values() for option in kind.options]
_UNDER_OPTIONS = {option.name: option.name.replace("_", " ").capitalize() for option in _OPTIONS if not option.label}
_UNDER_OPTIONS |= _UPLOAD_OPTIONS
LABELS = (
    _UNDER_OPTIONS
    | COLUMN_LABELS
    | _OTHER_LABELS
    | {kind.trains_on: kind.trains_on.capitalize() for kind in lexigraph.MODEL_KINDS.values() if kind.trains_on}
    | {option.name: option.label for option in _OPTIONS if option.label}
)
"""The label of each setting that has a field."""

SOURCE_KINDS = {"corpus": "Documents", "definitions": "Glossary", "triples": "Ontology", "vectors": "Vectors"}
_PLACES = {
    "add": ("“Add files” on the Data page", "data"),
    "ingest": ("“Add files” on the Data page", "data"),
    "link": ("“Update” on the Data page", "data"),
    "update": ("“Update” on the Data page", "data"),
    "remove": ("“Remove” on the Data or Models page", "data"),
    "status": ("the Data page", "data"),
    "define": ("“Define” on the Terms page", "terms"),
    "train": ("“Start training” on the Models page", "models"),
    "impute": ("the Impute page", "impute"),
}
"""Where the app does each action, by the first word of its name: in words, and the page."""


class AppWording(lexigraph.Wording):
    """For what the app cannot do, it says where else to go."""

    def setting(self, setting: lexigraph.Setting) -> str:
        if setting.name == "parameters":
            return f"the field “${setting.value}”"
        if setting.name not in LABELS:
            return f"the setting “{setting.name.replace('_', ' ')}” (in Python or on the command line)"
        field = f"“{LABELS[setting.name]}”"
        if setting.value is not None and not isinstance(setting.value, bool):
            field += f" set to `{setting.value}`"
        if setting.name in _UNDER_OPTIONS:
            field += " under Options"
        return field

    def action(self, action: lexigraph.Action) -> str:
        verb, _, kind = action.name.partition(" ")
        if verb == "ingest" and kind in SOURCE_KINDS:
            return f"“{LABELS['kind']}” set to “{SOURCE_KINDS[kind]}” on the Data page"
        if verb in _PLACES:
            return _PLACES[verb][0]
        return f"`lexigraph {action.name}` in a terminal"


def worded(message: lexigraph.Message) -> str:
    text = message.worded(AppWording())
    return text[:1].upper() + text[1:]


def pages_in(message: lexigraph.Message) -> list[str]:
    """The pages on which the message's actions are done."""
    verbs = [part.name.split()[0] for part in message.parts if isinstance(part, lexigraph.Action)]
    return list(dict.fromkeys(_PLACES[verb][1] for verb in verbs if verb in _PLACES))
