"""How a reader says that one record cannot be used."""


class Refusal(Exception):
    """Why a record cannot be used. It becomes the document's `status` and `reason`, and never stops a run."""

    def __init__(self, status: str, reason: str, *, is_transient: bool = False) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason
        self.is_transient = is_transient
        """Whether the fault may lie with the disk or network, so that a rerun should try again."""

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        if isinstance(error, Refusal):
            return error
        if isinstance(error, MemoryError):
            return cls("too_large", "needs more memory than the limit allows (limits.memory_mb)")
        if isinstance(error, OSError) and error.strerror:
            return cls("unreadable", error.strerror, is_transient=True)
        is_transient = type(error) in (PermissionError, TimeoutError) or "botocore" in type(error).__module__
        return cls("unreadable", f"{type(error).__name__}: {error}"[:300], is_transient=is_transient)
