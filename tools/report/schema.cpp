// A report as text, and how users name what is in it.
#include <algorithm>

#include "tools/report/compact_json.h"

namespace demi::report {

bool names_class(std::string wanted, std::string klass) {
  std::replace(wanted.begin(), wanted.end(), '$', '.');
  std::replace(klass.begin(), klass.end(), '$', '.');
  return klass == wanted || klass.ends_with("." + wanted);
}

bool names_place(const std::string& where, const Place& place) {
  if (where == place.file + ":" + std::to_string(place.line)) return true;
  return (where == place.method && !where.empty()) ||
         (where.ends_with("." + place.method) &&
          names_class(where.substr(0, where.size() - place.method.size() - 1), place.klass));
}

std::string to_text(const Report& report) {
  std::string text;
  write_compact(text, report);
  text += '\n';
  return text;
}

Report parse_report(const std::string& text) {
  std::string_view rest = text;
  if (Report report; read_compact(rest, report) && rest == "\n") return report;
  // Another version wrote it, or something has changed it.
  return Json::parse(text).get<Report>();
}

std::string to_text(const Recording& recording) { return dump({{"format", kFormat}, {"recording", recording}}, -1); }

Recording parse_recording(const std::string& text) try {
  Json json = Json::parse(text);
  if (json.at("format") != kFormat) throw std::runtime_error("it is not of format " + std::to_string(kFormat));
  auto recording = json.at("recording").get<Recording>();
  for (const RecordedSite& site : recording.sites) {
    if (site.receivers.size() > kMostRecordedClasses) throw std::runtime_error("a site has too many receivers");
    if (site.call != "virtual" && site.call != "interface")
      throw std::runtime_error("a site's call is of no known kind");
    sequence_of(site);
  }
  return recording;
} catch (const Json::exception& error) {
  std::string_view message = error.what();
  throw std::runtime_error(std::string(message.substr(message.find(' ') + 1)));
}

}  // namespace demi::report
