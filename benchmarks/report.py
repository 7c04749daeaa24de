"""How every benchmark prints its figures."""


def heading(title: str) -> None:
    print(f"\n## {title}\n\n| work | Stipt | peer | target | met |\n|---|---|---|---|---|", flush=True)


def row(work: str, ours: str, peer: str = "", target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "yes" if met else "NO"
    print(f"| {work} | {ours} | {peer} | {target} | {verdict} |", flush=True)
