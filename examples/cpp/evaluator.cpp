// COCO box AP, speaking refmap's line protocol. To test another evaluator, replace coco.hpp.
//
//   g++ -std=c++17 -O1 -ffp-contract=off -o evaluator examples/cpp/evaluator.cpp
//   refmap certify --command ./evaluator --strict
//
// Fused multiply-add would change the last bit of an overlap, which --strict sees.
#include <iostream>
#include <set>
#include <sstream>

#include "coco.hpp"
#include "json.hpp"

using Ids = std::set<long long>;

Ids ids_of(const Json& listing) {
  Ids ids;
  for (const Json& each : listing.items) ids.insert(each["id"].number);
  return ids;
}

// S9
double finite_number(const Json& value) {
  if (!std::isfinite(value.number)) throw std::runtime_error("a number is not finite");
  return value.number;
}

long long listed(const Json& id, const Ids& ids) {
  if (!ids.count(id.number)) throw std::runtime_error("an image or class is not listed");
  return id.number;
}

Box box_of(const Json& row, const Ids& images) {
  auto at = [&](int i) { return finite_number(row["bbox"].items.at(i)); };
  if (at(2) < 0 || at(3) < 0) throw std::runtime_error("a box has a negative size");
  return {listed(row["image_id"], images), at(0), at(1), at(2), at(3)};
}

std::string spelt(Value value) {
  if (!value) return "null";
  if (std::isnan(*value)) return "NaN";
  std::ostringstream text;
  text.precision(17);
  text << *value;
  return text.str();
}

std::string evaluate(const Json& input) {
  const Json &truth = input["ground_truth"], &settings = input["settings"];
  if (input["protocol"].text != "coco" || input["iou_type"].text != "bbox" ||
      settings.keys.size() > 2)
    return R"({"declined": "only boxes under the protocol coco"})";

  std::vector<double> thresholds;
  for (const Json& each : settings["iou_thresholds"].items) {
    if (each.number <= 0 || each.number > 1) throw std::runtime_error("a threshold is not valid");
    thresholds.push_back(each.number);
  }
  std::vector<long long> caps;
  for (const Json& each : settings["max_detections"].items) caps.push_back(each.number);

  Ids images = ids_of(truth["images"]), classes = ids_of(truth["categories"]);
  std::map<long long, std::vector<Object>> objects;
  for (const Json& row : truth["annotations"].items)
    objects[listed(row["category_id"], classes)].push_back(
        {box_of(row, images), row["area"].number, row["iscrowd"].number != 0});
  std::map<long long, std::vector<Detection>> detections;
  for (const Json& row : input["detections"].items)
    detections[listed(row["category_id"], classes)].push_back(
        {box_of(row, images), finite_number(row["score"])});

  std::vector<Metrics> by_class;
  std::string reply = R"({"classes": {)";
  for (long long id : classes) {
    if (!by_class.empty()) reply += ", ";
    by_class.push_back(class_metrics(objects[id], detections[id], thresholds, caps));
    reply += '"' + std::to_string(id) + "\": " + spelt(by_class.back()["AP"]);
  }
  reply += "}";
  for (const auto& [name, value] : mean(by_class)) reply += ", \"" + name + "\": " + spelt(value);
  return reply + "}";
}

int main() {
  std::ios::sync_with_stdio(false);
  std::string line;
  std::getline(std::cin, line);
  std::cout << R"({"format_version": 1})" << std::endl;  // endl flushes, as every line must
  while (std::getline(std::cin, line)) {
    const char* at = line.c_str();
    Json request = Json::parse(at);
    std::string reply;
    try {
      reply = evaluate(request["case"]);
    } catch (const std::runtime_error& error) {
      reply = std::string(R"({"error": ")") + error.what() + "\"}";
    }
    std::cout << R"({"id": )" << spelt(request["id"].number) << R"(, "reply": )" << reply << "}"
              << std::endl;
  }
}
