#include "report/page/parts.h"

#include <algorithm>

#include "reckon/base/version.h"

namespace reckon::report {

std::string document(const Html& title, const Html& subject, const Html& links, const Html& sections) {
  return html(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · Reckon</title>
<style>{}</style>
</head>
<body>
<header><p><b>Reckon</b> {}</p><nav>{}</nav></header>
<main>
{}</main>
<footer>Written by Reckon {}</footer>
</body>
</html>
)",
              title, style_sheet(), subject, links, sections, version())
      .markup();
}

Html figure(std::string_view kind, const Html& title, const Html& content, const Html& caption) {
  return html("<figure data-chart=\"{}\"><h3>{}</h3>{}<figcaption>{}</figcaption></figure>\n", kind, title, content,
              caption);
}

Html side_by_side(Across across, const Html& figures) {
  return figures.empty() ? Html() : html("<div class=\"across-{}\">\n{}</div>\n", static_cast<int>(across), figures);
}

Html legend_key(std::string_view style, const Html& name) {
  return html(R"(<li><i class="{}"></i>{}</li>)", style, name);
}

Html legend(const Html& keys) { return html(R"(<ul class="legend">{}</ul>)", keys); }

Html bar(double share, std::string_view style, const Html& overlay) {
  return html(R"(<span class="track"><i class="{}" style="width:{:.1f}%"></i>{}</span>)", style,
              share > 0 ? 100 * std::min(share, 1.0) : 0, overlay);
}

}  // namespace reckon::report
