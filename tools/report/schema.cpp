// A report as text.
#include "tools/report/json.h"

namespace demi::report {

std::string to_text(const Report& report) { return dump(report, -1); }

Report parse_report(const std::string& text) { return Json::parse(text).get<Report>(); }

}  // namespace demi::report
