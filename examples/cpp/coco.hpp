// COCO's metrics for the boxes of one class. Comments cite the rules of docs/specification.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

using Value = std::optional<double>;  // empty if undefined
using Metrics = std::map<std::string, Value>;

struct Box {
  long long image;
  double x, y, width, height;
};

struct Object {
  Box box;
  double area;
  bool crowd;
};

struct Detection {
  Box box;
  double score;
  long long place = 0;                              // its rank within its image
  std::vector<std::pair<size_t, double>> touched{};  // object and overlap, in list order
};

struct Range {
  std::string name;
  double lowest, highest;
  bool holds(double area) const { return lowest <= area && area <= highest; }
};

// C9
const Range RANGES[] = {{"", 0, 1e10}, {"s", 0, 1024}, {"m", 1024, 9216}, {"l", 9216, 1e10}};

// S6, S7: undefined values stay out, and a mean of nothing is undefined.
inline Metrics mean(const std::vector<Metrics>& all) {
  Metrics means;
  std::map<std::string, int> counts;
  for (const Metrics& metrics : all)
    for (const auto& [name, value] : metrics) {
      Value& sum = means[name];
      if (value) sum = sum.value_or(0) + *value, counts[name]++;
    }
  for (const auto& [name, count] : counts) *means[name] /= count;
  return means;
}

// C1, C8
inline double overlap(const Box& d, const Object& object) {
  const Box& o = object.box;
  double w = std::min(d.x + d.width, o.x + o.width) - std::max(d.x, o.x);
  double h = std::min(d.y + d.height, o.y + o.height) - std::max(d.y, o.y);
  if (w <= 0 || h <= 0) return 0;
  if (object.crowd) return w * h / (d.width * d.height);
  return w * h / (d.width * d.height + o.width * o.height - w * h);
}

// C4, C5
inline std::vector<Detection> ranked(std::vector<Detection> detections,
                                     const std::vector<Object>& objects, long long cap) {
  std::stable_sort(detections.begin(), detections.end(), [](const auto& a, const auto& b) {
    return a.score != b.score ? a.score > b.score : a.box.image < b.box.image;
  });
  std::map<long long, std::vector<size_t>> objects_of;
  for (size_t i = 0; i < objects.size(); i++) objects_of[objects[i].box.image].push_back(i);
  std::map<long long, long long> seen;
  std::vector<Detection> kept;
  for (Detection& detection : detections) {
    detection.place = seen[detection.box.image]++;
    if (detection.place >= cap) continue;
    for (size_t i : objects_of[detection.box.image])
      if (double value = overlap(detection.box, objects[i])) detection.touched.push_back({i, value});
    kept.push_back(detection);
  }
  return kept;
}

// The true detections at one threshold and size range.
struct Curve {
  double counted = 0;
  std::vector<double> precisions;  // S4
  std::vector<long long> places;

  // S5, C10, C11
  Value average_precision() const {
    if (!counted) return {};
    double sum = 0, best = 0;
    size_t found = precisions.size();
    for (int level = 100; level >= 0; level--) {
      for (; found && found / counted >= level * 0.01; found--)
        best = std::max(best, precisions[found - 1]);
      sum += best;
    }
    return sum / 101;
  }

  // C12
  Value recall(long long cap) const {
    if (!counted) return {};
    return std::count_if(places.begin(), places.end(), [&](auto at) { return at < cap; }) / counted;
  }
};

// C6
inline Curve match(const std::vector<Detection>& ranking, const std::vector<Object>& objects,
                   double threshold, const Range& range) {
  auto is_counted = [&](const Object& object) { return !object.crowd && range.holds(object.area); };
  Curve curve;
  curve.counted = std::count_if(objects.begin(), objects.end(), is_counted);
  std::vector<bool> taken(objects.size());
  double counted_so_far = 0;
  for (const Detection& detection : ranking) {
    std::optional<size_t> best;
    std::pair<bool, double> best_preference;
    for (auto [i, value] : detection.touched) {
      if (taken[i] || value < std::min(threshold, 1 - 1e-10)) continue;
      std::pair preference{is_counted(objects[i]), value};
      if (preference >= best_preference) best = i, best_preference = preference;  // C7
    }
    if (!best) {
      counted_so_far += range.holds(detection.box.width * detection.box.height);
      continue;
    }
    taken[*best] = !objects[*best].crowd;
    if (is_counted(objects[*best])) {
      curve.places.push_back(detection.place);
      curve.precisions.push_back(curve.places.size() / ++counted_so_far);
    }
  }
  return curve;
}

// C12
inline Metrics class_metrics(const std::vector<Object>& objects,
                             const std::vector<Detection>& detections,
                             const std::vector<double>& thresholds,
                             const std::vector<long long>& caps) {
  long long largest_cap = *std::max_element(caps.begin(), caps.end());
  std::vector<Detection> ranking = ranked(detections, objects, largest_cap);
  std::vector<Metrics> by_threshold;
  for (double threshold : thresholds) {
    Metrics& metrics = by_threshold.emplace_back();
    for (const Range& range : RANGES) {
      Curve curve = match(ranking, objects, threshold, range);
      metrics["AP" + range.name] = curve.average_precision();
      if (range.name.empty())
        for (long long cap : caps) metrics["AR" + std::to_string(cap)] = curve.recall(cap);
      else
        metrics["AR" + range.name] = curve.recall(largest_cap);
    }
    metrics["AP50"] = std::abs(threshold - 0.5) <= 1e-9 ? metrics["AP"] : Value{};  // S10
    metrics["AP75"] = std::abs(threshold - 0.75) <= 1e-9 ? metrics["AP"] : Value{};
  }
  return mean(by_threshold);
}
