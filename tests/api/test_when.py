"""Reading a time over HTTP."""

NOW = "2027-01-05T03:00:00Z"


async def test_words_are_read_in_the_owners_zone_even_if_past(shared):
    changed = await shared.http.patch("/api/setup", json={"timezone": "Pacific/Auckland"})
    assert changed.json()["timezone"] == "Pacific/Auckland"
    assert await shared.get("/api/when", text="today 1pm", now=NOW) == {
        "at": "2027-01-05T00:00:00Z",
        "local": "Tuesday 5 January 2027, 13:00 (Pacific/Auckland)",
    }
    assert (await shared.get("/api/when", text="in 5 minutes"))["at"]


async def test_what_is_unclear_is_422(shared):
    for text, now in [("at 7", NOW), ("", NOW), ("7pm", "soon"), ("7pm", "0001-01-01T00:00:00Z")]:
        response = await shared.http.get("/api/when", params={"text": text, "now": now})
        assert response.status_code == 422
        assert response.json()["detail"]


async def test_with_a_repeat_it_is_read_as_a_schedule(shared):
    read = await shared.get("/api/when", text="9am", repeat="weekdays", now=NOW)
    assert read["repeats"] == "every weekday at 09:00"
    past = {"text": "2020-01-01T09:00:00Z", "repeat": ""}
    assert "has passed" in (await shared.http.get("/api/when", params=past)).json()["detail"]
