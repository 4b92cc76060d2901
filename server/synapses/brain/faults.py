"""The ways in which Ollama fails. Each message is shown to the user as it is."""


class OllamaFault(Exception):
    pass


class OllamaTimeout(OllamaFault):
    pass


class ModelUnusable(OllamaFault):
    """Only the user can put it right, and no job is to blame."""

    @classmethod
    def missing(cls, model: str) -> "ModelUnusable":
        return cls(f"Ollama does not have the model {model}. Run `ollama pull {model}`.")

    @classmethod
    def in_the_cloud(cls, model: str) -> "ModelUnusable":
        return cls(
            f"Ollama runs {model} on another machine, so no code is sent to it. Choose a local model, or add "
            f'"{model}" to `brain.allowed_cloud_models` in your settings.'
        )
