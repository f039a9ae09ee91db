def get_assert(output, context):
    return len(output.split()) == 3


def has_digit(output, context):
    found = any(c.isdigit() for c in output)
    return {"pass": found, "score": float(found), "reason": "looked for a digit"}
