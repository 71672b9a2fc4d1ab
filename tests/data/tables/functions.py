def within_node(rows):
    return rows.assign(y=rows.x * 10, z=(rows.x * 10) ** 0.5)


def mean_of_x(rows):
    return {"N": len(rows), "xbar": rows.x.mean()}
