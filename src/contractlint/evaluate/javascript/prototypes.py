"""The names of all methods that the standard gives to JSON values, whether they are evaluated or not."""

from contractlint.evaluate.values import Scalar, Sequence, Value

_OBJECT = "hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf"
_NUMBER = "toExponential toFixed toPrecision"
_STRING = """at charAt charCodeAt codePointAt concat endsWith includes indexOf isWellFormed lastIndexOf
    localeCompare match matchAll normalize padEnd padStart repeat replace replaceAll search slice split
    startsWith substr substring toLocaleLowerCase toLocaleUpperCase toLowerCase toUpperCase toWellFormed
    trim trimEnd trimLeft trimRight trimStart"""
_ARRAY = """at concat copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap
    forEach includes indexOf join keys lastIndexOf map pop push reduce reduceRight reverse shift slice some
    sort splice toReversed toSorted toSpliced unshift values with"""
_SET = """add clear delete difference entries forEach has intersection isDisjointFrom isSubsetOf isSupersetOf
    keys symmetricDifference union values"""
_METHODS: dict[type, frozenset[str]] = {
    kind: frozenset(f"{_OBJECT} {names}".split())
    for kind, names in ((str, _STRING), (int, _NUMBER), (float, _NUMBER), (list, _ARRAY), (set, _SET))
}


def has_method(value: Value, name: str | None) -> bool:
    if isinstance(value, Sequence):
        return name in _METHODS[set if value.kind == "set" else list]
    return name in _METHODS.get(type(value.value) if isinstance(value, Scalar) else dict, _OBJECT.split())
