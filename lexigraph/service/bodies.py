"""Each operation's arguments. They have the names and defaults of the Python methods."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from lexigraph.service import limits

Question = Annotated[str, Field(max_length=limits.LONGEST_QUESTION)]
Term = Annotated[str, Field(max_length=limits.LONGEST_TERM)]
Terms = Annotated[list[Term], Field(max_length=limits.MOST_ITEMS)]
Questions = Annotated[list[Question], Field(max_length=limits.MOST_ITEMS)]
Top = Annotated[int, Field(le=limits.MOST_RESULTS, description="How many results.")]
Run = Annotated[Term | None, Field(description="The run to use. Default: the newest.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Fill(Body):
    text: Question = Field(description="A question, or a text with [MASK].", examples=["What is a puppy?"])
    top: Top = 5
    candidates: Terms | None = Field(None, description="Compare only these answers.")
    read: bool = Field(True, description="Look the answer up in the sources first.")
    baseline: bool = Field(False, description="Answer with the untouched base model.")
    pieces: bool = Field(False, description="Only single tokens of the vocabulary.")
    run: Run = None


class Impute(Body):
    word: Term | None = Field(None, description="A word or a phrase.", examples=["puppy"])
    words: Terms = Field([], description="Several of them.")
    definition: Question | None = Field(None, description="What the one word means.")
    examples: Question | Questions = Field([], description="Sentences that have the one word.")
    top: Top = 10
    space: Literal["table", "field"] | None = Field(None, description="Default: table, if there is one.")
    vectors: Term | None = Field(None, description="Use the newest run for this vector table.")
    refine: bool | None = Field(None, description="Also improve a table's rare words.")
    run: Run = None


class Annotate(Body):
    text: str = Field(max_length=limits.LONGEST_TEXT, examples=["A puppy barks."])
    concepts: bool = Field(False, description="Mark only the mentions of concepts.")
    infer: bool = Field(False, description="Give other terms the concepts that they likely mean.")


class Search(Body):
    text: Question = Field(description="Some words, or a question.", examples=["young dog"])
    top: Top = 10


class Similar(Body):
    text: Question = Field(description="A term, a phrase or a description.", examples=["a young dog"])
    top: Top = 10
    concepts: bool = Field(False, description="List concepts, each with the chance that it is meant.")


class Show(Body):
    term: Term = Field(description="A word, a phrase, a short form or an id.", examples=["puppy"])
    top: Top = 5
    suggest: bool = Field(False, description="Also its likely synonyms and parents.")


class Cypher(Body):
    query: str = Field(min_length=1, examples=["MATCH (w:Word) RETURN w.text AS word LIMIT 5"])
    parameters: dict[str, Any] = {}
    max_rows: int | None = Field(None, le=limits.MOST_ROWS, description="Cut the result here, and do not refuse it.")
    timeout: float = Field(limits.MOST_QUERY_SECONDS, le=limits.MOST_QUERY_SECONDS, description="In seconds.")
