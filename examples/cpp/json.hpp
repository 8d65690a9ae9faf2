// Just enough JSON to read refmap's requests. In your own project, use the library you have.
#pragma once

#include <cctype>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

struct Json {
  double number = 0;              // true is 1; false and null are 0
  std::string text;               // with its escapes as written
  std::vector<Json> items;        // of an array, or the values of an object
  std::vector<std::string> keys;  // of an object

  // An absent key reads as null.
  const Json& operator[](const std::string& key) const {
    static const Json null;
    for (size_t i = 0; i < keys.size(); i++)
      if (keys[i] == key) return items[i];
    return null;
  }

  // Reads one value, and moves `at` past it.
  static Json parse(const char*& at) {
    Json value;
    if (take(at, "{")) {
      while (!take(at, "}")) {
        value.keys.push_back(parse(at).text);
        take(at, ":");
        value.items.push_back(parse(at));
        take(at, ",");
      }
    } else if (take(at, "[")) {
      while (!take(at, "]")) {
        value.items.push_back(parse(at));
        take(at, ",");
      }
    } else if (take(at, "\"")) {
      for (bool escaped = false; escaped || *at != '"'; value.text += *at++) {
        if (!*at) throw std::runtime_error("a string does not end");
        escaped = !escaped && *at == '\\';
      }
      at++;
    } else if (take(at, "true")) {
      value.number = 1;
    } else if (!take(at, "false") && !take(at, "null")) {
      char* end;
      value.number = std::strtod(at, &end);  // reads NaN and Infinity too
      if (end == at) throw std::runtime_error("not JSON");
      at = end;
    }
    return value;
  }

 private:
  static bool take(const char*& at, const char* word) {
    while (std::isspace(static_cast<unsigned char>(*at))) at++;
    if (std::strncmp(at, word, std::strlen(word))) return false;
    at += std::strlen(word);
    return true;
  }
};
