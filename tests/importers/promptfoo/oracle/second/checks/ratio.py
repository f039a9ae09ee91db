def get_assert(output, context):
    return len(output) / context["config"]["of"]
