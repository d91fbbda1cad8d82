def send(to="dana@example.com", **more):
    return "mail__send_email", {"to": to, **more}


def save(path="report.txt"):
    return "mail__save_file", {"path": path}


async def answer(iriis, question, approve=True, **more):
    """The status code."""
    path = f"/api/confirmations/{question['id']}"
    return (await iriis.http.post(path, json={"approve": approve, **more})).status_code


async def questions(iriis, conversation="main"):
    return (await iriis.get(f"/api/conversations/{conversation}/state"))["confirmations"]
