// Box AP under coco, voc2007 and voc2010, speaking refmap's line protocol. Comments cite the rules
// of docs/specification.md.
//
//   refmap certify --command 'node examples/javascript/evaluator.js' --strict
"use strict";

const readline = require("node:readline");

const SIZES = { "": [0, 1e10], s: [0, 32 ** 2], m: [32 ** 2, 96 ** 2], l: [96 ** 2, 1e10] }; // C9

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[key])) groups.set(row[key], []);
    groups.get(row[key]).push(row);
  }
  return groups;
}

// S6, S7: undefined values stay out, and a mean of nothing is undefined.
function mean(values) {
  const defined = values.filter((value) => value !== null);
  return defined.length ? defined.reduce((sum, value) => sum + value) / defined.length : null;
}

// S4, S5: the envelope at each true detection. `outcomes` is the ranking as true and false.
function envelope(outcomes) {
  const precisions = [];
  outcomes.forEach((isTrue, index) => {
    if (isTrue) precisions.push((precisions.length + 1) / (index + 1));
  });
  for (let i = precisions.length - 2; i >= 0; i--) {
    precisions[i] = Math.max(precisions[i], precisions[i + 1]);
  }
  return precisions;
}

// V8, V9, C10, C11: the mean of the envelope at the levels i * (1 / steps).
function sampled(precisions, counted, steps) {
  let sum = 0;
  for (let i = 0, k = 0; i <= steps; i++) {
    while (k < precisions.length && (k + 1) / counted < i * (1 / steps)) k++;
    sum += precisions[k] ?? 0;
  }
  return sum / (steps + 1);
}

// The sides of the intersection of two boxes, before any extra pixel.
function sharedSides([dx, dy, dw, dh], [ox, oy, ow, oh]) {
  return [
    Math.min(dx + dw, ox + ow) - Math.max(dx, ox),
    Math.min(dy + dh, oy + oh) - Math.max(dy, oy),
  ];
}

// V1, V11
function vocOverlap(detection, object) {
  const area = ([x, y, width, height]) => (x + width - x + 1) * (y + height - y + 1);
  const [w, h] = sharedSides(detection.bbox, object.bbox).map((side) => side + 1);
  return w > 0 && h > 0 ? (w * h) / (area(detection.bbox) + area(object.bbox) - w * h) : 0;
}

const boxArea = (row) => row.bbox[2] * row.bbox[3];

// C1, C8
function cocoOverlap(detection, object) {
  const [w, h] = sharedSides(detection.bbox, object.bbox);
  if (w <= 0 || h <= 0) return 0;
  if (object.iscrowd) return (w * h) / boxArea(detection);
  return (w * h) / (boxArea(detection) + boxArea(object) - w * h);
}

// Each detection with the objects of its image that it touches, in list order.
function withOverlaps(detections, objects, overlapOf) {
  const byImage = groupBy(objects, "image_id");
  return detections.map((detection) => ({
    detection,
    touched: (byImage.get(detection.image_id) ?? [])
      .map((object) => ({ object, overlap: overlapOf(detection, object) }))
      .filter(({ overlap }) => overlap > 0),
  }));
}

function vocClass(objects, detections, { protocol, settings }) {
  const isDifficult = (object) => object.difficult || object.iscrowd; // V6
  const counted = objects.filter((object) => !isDifficult(object)).length;
  if (!counted) return { AP: null };
  detections.sort((a, b) => b.score - a.score); // V3: the sort is stable
  const ranking = withOverlaps(detections, objects, vocOverlap);

  const atThreshold = (threshold) => {
    const taken = new Set();
    const outcomes = [];
    for (const { touched } of ranking) {
      const best = touched.reduce((a, b) => (b.overlap > a.overlap ? b : a), { overlap: 0 }); // V5
      if (best.overlap < threshold) outcomes.push(false); // V4
      else if (!isDifficult(best.object)) {
        outcomes.push(!taken.has(best.object));
        taken.add(best.object);
      }
    }
    const precisions = envelope(outcomes);
    if (protocol === "voc2007") return sampled(precisions, counted, 10);
    return precisions.reduce((sum, value) => sum + value, 0) / counted; // V10
  };
  return { AP: mean(settings.iou_thresholds.map(atThreshold)) };
}

// C6: AP, and recall under a cap, at one threshold and size range. Null if nothing is counted.
function cocoCurve(objects, ranking, threshold, [lowest, highest]) {
  const inRange = (area) => lowest <= area && area <= highest;
  const isCounted = (object) => !object.iscrowd && inRange(object.area);
  const counted = objects.filter(isCounted).length;
  if (!counted) return null;
  const taken = new Set();
  const outcomes = [];
  const truePlaces = [];
  for (const { detection, touched } of ranking) {
    const free = touched.filter(
      ({ object, overlap }) => overlap >= Math.min(threshold, 1 - 1e-10) && !taken.has(object),
    );
    const preferred = free.filter(({ object }) => isCounted(object));
    const candidates = preferred.length ? preferred : free;
    if (candidates.length) {
      const { object } = candidates.reduce((a, b) => (b.overlap >= a.overlap ? b : a)); // C7
      if (!object.iscrowd) taken.add(object);
      if (isCounted(object)) {
        outcomes.push(true);
        truePlaces.push(detection.place);
      }
    } else if (inRange(boxArea(detection))) outcomes.push(false);
  }
  return {
    ap: sampled(envelope(outcomes), counted, 100),
    recall: (cap) => truePlaces.filter((place) => place < cap).length / counted,
  };
}

function cocoClass(objects, detections, { settings }) {
  const { iou_thresholds: thresholds, max_detections: caps } = settings;
  const largestCap = Math.max(...caps);
  detections.sort((a, b) => b.score - a.score || a.image_id - b.image_id); // C4
  for (const ofImage of groupBy(detections, "image_id").values()) {
    ofImage.forEach((detection, place) => (detection.place = place));
  }
  const kept = detections.filter(({ place }) => place < largestCap); // C5
  const ranking = withOverlaps(kept, objects, cocoOverlap);

  const metrics = {}; // C12
  for (const [size, range] of Object.entries(SIZES)) {
    const curves = thresholds.map((threshold) => cocoCurve(objects, ranking, threshold, range));
    const recall = (cap) => mean(curves.map((curve) => curve && curve.recall(cap)));
    metrics[`AP${size}`] = mean(curves.map((curve) => curve && curve.ap));
    if (size) {
      metrics[`AR${size}`] = recall(largestCap);
      continue;
    }
    for (const cap of caps) metrics[`AR${cap}`] = recall(cap);
    for (const percent of [50, 75]) {
      const index = thresholds.findIndex((each) => Math.abs(each - percent / 100) <= 1e-9); // S10
      metrics[`AP${percent}`] = curves[index]?.ap ?? null;
    }
  }
  return metrics;
}

// S9, S10
function check({ ground_truth: truth, detections, settings }) {
  const images = groupBy(truth.images, "id");
  const classes = groupBy(truth.categories, "id");
  for (const row of [...truth.annotations, ...detections]) {
    if (!images.has(row.image_id)) throw new Error(`image ${row.image_id} is not listed`);
    if (!classes.has(row.category_id)) throw new Error(`class ${row.category_id} is not listed`);
    if (row.bbox[2] < 0 || row.bbox[3] < 0) throw new Error("a box has a negative size");
  }
  if (settings.iou_thresholds.some((each) => each <= 0 || each > 1)) {
    throw new Error("a threshold is not above 0 and at most 1");
  }
}

function evaluate(input) {
  const { protocol, settings, ground_truth: truth } = input;
  const variant = Object.keys(settings).length > 2 || (protocol !== "coco" && settings.max_detections);
  if (input.iou_type !== "bbox" || variant) return { declined: "only the protocols for boxes" };
  check(input);
  const objects = groupBy(truth.annotations, "category_id");
  const detections = groupBy(input.detections, "category_id");
  const ofClass = protocol === "coco" ? cocoClass : vocClass;
  const ids = truth.categories.map(({ id }) => id);
  const byClass = ids.map((id) => ofClass(objects.get(id) ?? [], detections.get(id) ?? [], input));
  const reply = { classes: Object.fromEntries(ids.map((id, index) => [id, byClass[index].AP])) };
  for (const name of Object.keys(byClass[0] ?? {})) {
    reply[name] = mean(byClass.map((metrics) => metrics[name]));
  }
  return reply;
}

// The line protocol. To test another evaluator, keep this part and replace `evaluate`.
function respond(line) {
  let request = { id: null };
  try {
    request = JSON.parse(line); // throws on NaN, which only an invalid case holds
    if (!request.case) return { format_version: 1 };
    return { id: request.id, reply: evaluate(request.case) };
  } catch (error) {
    return { id: request.id, reply: { error: String(error) } };
  }
}

// JSON.stringify would turn NaN into null, which means "undefined" and could pass for right.
const keepNaN = (key, value) =>
  typeof value === "number" && !Number.isFinite(value) ? String(value) : value;

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(respond(line), keepNaN));
});
