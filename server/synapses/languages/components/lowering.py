"""Picks the lowering of a component's language."""

from synapses.extract.builder import FactBuilder, FileInfo
from synapses.languages.components.braces import BraceLowering
from synapses.languages.components.vue import VueLowering


def Lowering(file: FileInfo) -> FactBuilder:
    return VueLowering(file) if file.language.name == "vue" else BraceLowering(file)
