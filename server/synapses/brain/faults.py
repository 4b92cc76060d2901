"""The ways in which Ollama fails. Each message is shown to the user as it is."""


class OllamaFault(Exception):
    pass


class OllamaTimeout(OllamaFault):
    pass


class ModelMissing(OllamaFault):
    @classmethod
    def named(cls, model: str) -> "ModelMissing":
        return cls(f"Ollama does not have the model {model}. Run `ollama pull {model}`.")
