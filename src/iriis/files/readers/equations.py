"""Office's equations on one line, so that a half does not read as twelve."""

from iriis.files.readers.package import Element, attribute, find, find_all, name_of, value


def equation(element: Element | None) -> str:
    if element is None:
        return ""

    def part(name: str, before: str = "") -> str:
        text = equation(find(element, name))
        return text and before + (text if len(text) == 1 or text.isdigit() else f"({text})")

    def sign(path: str, default: str) -> str:
        return default if (found := find(element, path)) is None else attribute(found, "val")

    match name_of(element):
        case "t":
            return str(element.text or "")
        case "del":
            return ""
        case "f":
            return f"{part('num')}/{part('den')}"
        case "sSup" | "sSub" | "sSubSup":
            return equation(find(element, "e")) + part("sub", "_") + part("sup", "^")
        case "limLow" | "limUpp":
            return equation(find(element, "e")) + part("lim", "_")
        case "rad":
            return f"{part('deg', 'root ')}√{part('e')}"
        case "nary":
            operator = value(element, "naryPr/chr") or "∫"
            return f"{operator}{part('sub', '_')}{part('sup', '^')} {equation(find(element, 'e'))}"
        case "d":
            inside = sign("dPr/sepChr", "|").join(map(equation, find_all(element, "e")))
            return sign("dPr/begChr", "(") + inside + sign("dPr/endChr", ")")
        case "func":
            return f"{equation(find(element, 'fName'))} {equation(find(element, 'e'))}"
        case "mr":
            return ", ".join(map(equation, find_all(element, "e")))
        case "m" | "eqArr":
            return "; ".join(filter(None, map(equation, element)))
    return "".join(map(equation, element))
