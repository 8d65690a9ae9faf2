import math

FACE = [0.026, 0.025, 0.025, 0.035, 0.035]
ARMS = [0.079, 0.079, 0.072, 0.072, 0.062, 0.062]
LEGS = [0.107, 0.107, 0.087, 0.087, 0.089, 0.089]
SIGMAS = FACE + ARMS + LEGS


def oks(points, person, sigmas):
    terms = []
    scale = person["area"] + 2.0**-52
    anything = any(v > 0 for _, _, v in person["joints"])
    bx, by, bw, bh = person["box"]
    for (px, py), (x, y, v), sigma in zip(points, person["joints"], sigmas, strict=True):
        if not anything:
            dx = max(bx - bw - px, px - (bx + 2 * bw), 0)
            dy = max(by - bh - py, py - (by + 2 * bh), 0)
        elif v > 0:
            dx, dy = px - x, py - y
        else:
            continue
        terms.append(math.exp(-(dx * dx + dy * dy) / (8 * sigma * sigma * scale)))
    return sum(terms) / len(terms)


def is_scored(person):
    return not person["crowd"] and any(joint[2] for joint in person["joints"])


def ap_at(frames, threshold, total):
    events = []
    for people, guesses in frames:
        waiting = list(range(len(people)))
        for score, similarities in guesses:
            close = [i for i in waiting if similarities[i] >= threshold]
            close = [i for i in close if is_scored(people[i])] or close
            if not close:
                events.append((score, False))
                continue
            pick = max(reversed(close), key=similarities.__getitem__)
            if not people[pick]["crowd"]:
                waiting.remove(pick)
            if is_scored(people[pick]):
                events.append((score, True))
    events.sort(key=lambda event: event[0], reverse=True)

    curve, good = [], 0
    for n, (_, correct) in enumerate(events):
        good += correct
        curve.append((good / total, good / (n + 1)))
    area = best = 0.0
    for step in range(100, -1, -1):
        while curve and curve[-1][0] >= step * 0.01:
            best = max(best, curve.pop()[1])
        area += best
    return area / 101


def pose_ap(labels, outputs, sigmas=SIGMAS, keep=20):
    # labels: {file: [{"joints", "area", "box", "crowd"}]}, outputs: {file: [(score, points)]}
    total = sum(is_scored(p) for people in labels.values() for p in people)
    if not total:
        return None
    frames = []
    for name, people in labels.items():
        ranked = sorted(outputs.get(name, []), key=lambda o: -o[0])[:keep]
        frames.append((people, [(s, [oks(pts, p, sigmas) for p in people]) for s, pts in ranked]))
    aps = [ap_at(frames, 0.5 + i * (0.95 - 0.5) / 9, total) for i in range(10)]
    return {"oks_ap": sum(aps) / len(aps), "loose": aps[0], "strict": aps[5]}
