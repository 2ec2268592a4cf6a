"""Reads the tabular models of a folder or file."""

from collections.abc import Callable
from functools import partial

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.external_names import ANALYSIS_SERVICES, POWER_BI
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.bi.dax import model_flows
from mssql_lineage.readers.bi.models.partitions import Partitions
from mssql_lineage.readers.bi.power_query.evaluate import section_members
from mssql_lineage.readers.bi.tabular import auto_dates, power_bi_file, saved_models, tmdl, tmsl
from mssql_lineage.readers.bi.tabular.elements import Element, model_in, of_json
from mssql_lineage.readers.bi.tabular.model import Model, Place
from mssql_lineage.readers.bi.tabular.objects import fields_of, objects_of
from mssql_lineage.readers.bi.tabular.saved_models import Saved
from mssql_lineage.readers.code_folder import CodeFolder, ending
from mssql_lineage.readers.damage import not_a_script
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.syntax.words import Unreadable


def _text(folder: CodeFolder, file: str) -> str:
    text = folder.read(file)
    if (why := not_a_script(text)) and "T-SQL" not in why:
        raise BadInput(f"it {why}.")
    return text


def _of_bim(folder: CodeFolder, file: str) -> Element:
    text = _text(folder, file)
    if text.lstrip().startswith("<") and "analysisservices" in text.lower():
        raise BadInput(
            "it is a model in XML, of a compatibility level below 1200, which is not read. "
            "Raise the level in Visual Studio, and save a copy."
        )
    return model_in(of_json(text, file))


def _of_tmdl(folder: CodeFolder, saved: Saved) -> Element:
    """The other files name what a damaged one holds, so the whole model keeps its earlier flows."""
    model = Element({}, Place(saved.files[0]))
    for file in saved.files:
        with folder.errors_as_problems(file, saved.place.removesuffix(".") if saved.place != ".." else ""):
            tmdl.add_file(model, _text(folder, file), file)
    for place, cause in tmdl.unfinished(model):
        folder.note_unread(place.file, Problem(place.file, f"line {place.line}", cause))
    return model


def _model(folder: CodeFolder, saved: Saved) -> Model | None:
    file, section = saved.files[0], dict[str, str]()
    if ending(file) in (".pbix", ".pbit"):
        folder.used.add(file)
        if not (opened := power_bi_file.opened(folder.root / file, file)):
            return None
        try:
            root, section = opened[0], section_members(opened[1]) if opened[1] else {}
        except Unreadable as cause:
            raise BadInput(f"its queries cannot be read: {cause}.") from None
    else:
        root = _of_tmdl(folder, saved) if ending(file) == ".tmdl" else _of_bim(folder, file)
    in_power_bi = saved.in_power_bi or root.text("defaultPowerBIDataSourceVersion")
    return tmsl.model_of(root, POWER_BI if in_power_bi else ANALYSIS_SERVICES, saved.name, section)


def models_of(folder: CodeFolder, file: str) -> list[tuple[Saved, Model]]:
    """A model whose name is taken has its path in its name. A damaged one holds on to its name."""
    found, taken, thin = [], set[str](), list[str]()
    for saved in saved_models.find(folder, file):
        own_name = saved.name
        if is_taken := fold(own_name) in taken:
            saved = saved._replace(name=f"{own_name} ({saved.place})")
        with folder.errors_as_problems(saved.place):
            if not (model := _model(folder, saved)):
                thin.append(saved.place)
                continue
            found.append((saved, model))
            if is_taken:
                folder.remarks.append(f"Two models are called {own_name}, so one is loaded as {saved.name}.")
        taken.add(fold(own_name))
    if thin:
        some = ", ".join(thin[:3]) + ", ..." * (len(thin) > 3)
        folder.remarks.append(f"Thin reports, whose models are elsewhere: {len(thin):,} ({some}).")
    return found


def reading_of(models: list[Model], options: ReadOptions) -> Reading:
    reading = Reading()
    for model in models:
        partitions = Partitions(model, options)
        loaded = options.shared.workspace.followed([partial(partitions.follow, t) for t in model.tables])
        reading.include(loaded.with_names(partitions.placed))
        reading.include(auto_dates.folded(model_flows.reading(auto_dates.emptied(model)), model))
        objects = list(objects_of(model))
        reading.include(Reading(objects=objects, declared=[each.name for each in objects]))
    return reading


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    found = models_of(folder, file)
    options.shared.models.all += [fields_of(model, saved.path, saved.other_names) for saved, model in found]
    return partial(reading_of, [model for _, model in found], options) if found else None
