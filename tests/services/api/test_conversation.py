from tests.support.panel import add_run, append_log, held_task


async def test_a_conversation_is_read_over_http(api, engine):
    task = held_task(engine)
    add_run(engine, task, number=1, purpose="agent", outcome="succeeded", result="Done.")
    append_log(engine, task, [("plan", "[x] Write"), ("tool", "a.py", {"tool": "edit"})])
    await api("POST", f"/tasks/{task.id}/revise", {"message": "Shorter"})
    turn, message = (await api("GET", f"/tasks/{task.id}/conversation"))["entries"]
    assert (turn["type"], turn["first_line"], turn["work"]["files_changed"]) == ("turn", 1, ["a.py"])
    assert turn["work"]["plan"] == [{"text": "Write", "progress": "completed"}]
    assert [(one["type"], one["text"]) for one in turn["moments"]] == [("remark", "Done.")]
    assert (message["author"], message["text"], message["delivery"]) == ("person", "Shorter", "pending")
    await api("GET", "/tasks/00000000-0000-4000-8000-000000000000/conversation", expect=404)
