// Names, places and source lines as the tables show them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/host/process.h"
#include "tools/lab/results/source.h"

namespace demi::lab {

// Its name ends in a slash and a number.
inline bool is_hidden_class(const std::string& name) { return name.find('/') != std::string::npos; }
// Generated code that only passes a call on, for a lambda or a method handle. Java's stack traces leave it out too.
inline bool is_glue(const report::Place& place) { return is_hidden_class(place.klass) && place.line < 0; }
// Its tier, or "inlined" if full code inlined it: in quick code it is as slow as the rest.
inline std::string tier_name(const report::SampledFrame& frame) {
  return frame.inlined && frame.tier == "full" ? "inlined" : frame.tier;
}

// "java.lang.Object" and "park.Zoo$Dog" are "Object" and "Dog". An anonymous class keeps its outer class's name.
std::string short_class(const std::string& name);
std::string short_classes(host::Words names, const char* separator);
// "Dog.legs", for a class and a method or for "park.Zoo$Dog.legs".
std::string short_method(const std::string& klass, const std::string& method);
std::string short_method(const std::string& qualified);
// "greet(Human, int[])".
std::string signature(const std::string& name, const std::string& descriptor);

// "Zoo.java:21".
std::string where(const std::string& file, int line);
std::string where(const report::Place& place);
// "Zoo.java:21  int legs = animal.legs();"
std::string source_line(const std::vector<Source>& sources, const std::string& file, int line);
std::string source_line(const std::vector<Source>& sources, const report::Place& place);

std::string milliseconds(int64_t ns);
// "A, B, and 3 more".
std::string first_few(host::Words words, size_t most);
// At most so many characters, the last of which are dots if some are lost.
std::string clipped(const std::string& text, size_t most);

}  // namespace demi::lab
