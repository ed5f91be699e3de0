"""Drive the λ control and read its pictures: for tests, benchmarks and the README's animation."""

KNOB = 22  # pixels


def dial(page):
    return page.get_by_role("slider", name="λ", exact=True)


def penalty_of(page):
    return float(dial(page).get_attribute("aria-valuetext").replace("−", "-").replace(",", ""))


def drag(page, slider, *shares):
    """Hold the slider at each of these shares of its track. The mouse is left pressed."""
    box = slider.bounding_box()
    for number, share in enumerate(shares):
        page.mouse.move(
            box["x"] + KNOB / 2 + share * (box["width"] - KNOB), box["y"] + box["height"] / 2
        )
        if not number:
            page.mouse.down()


def type_penalty(page, text):
    field = page.get_by_role("textbox", name="Type a value")
    field.fill(text)
    field.press("Enter")


def note_of(page, picture):
    """The line under a picture's title."""
    return page.locator(f".plot.{picture} > svg").get_attribute("aria-label").rsplit(": ", 1)[1]


def outlines(scope):
    return [plot.inner_html() for plot in scope.locator(".plot > svg").all()]


def traffic_of(page):
    """A list that grows with each request or message to the server. Call it before the visit."""
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    return sent
