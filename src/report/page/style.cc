#include "report/page/parts.h"

namespace reckon::report {
namespace {

// The classes c0 to c5 and "quiet" each set --c, the colour of a mark. Blue and orange stay apart for the colour-blind.
constexpr std::string_view kStyleSheet = R"(
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --edge: #e2e5ea; --grid: #edeff3; --ink: #171c26; --soft: #5d6676; --faint: #a4abb8;
  --c0: #2b63d9; --c1: #e8772e; --c2: #12a08a; --c3: #9257d6; --c4: #d6437e; --c5: #a89200;
  --warn: #9a4d06; --warn-page: #fff7eb;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c25; --edge: #2a303c; --grid: #232935; --ink: #e8ebf1; --soft: #9aa3b4; --faint: #626b7c;
    --c0: #6a9bff; --c1: #f59a57; --c2: #3cc9b0; --c3: #b88cf2; --c4: #f27bab; --c5: #d6c242;
    --warn: #f6b873; --warn-page: #2a2115;
  }
}
.c0 { --c: var(--c0) } .c1 { --c: var(--c1) } .c2 { --c: var(--c2) } .c3 { --c: var(--c3) }
.c4 { --c: var(--c4) } .c5 { --c: var(--c5) } .quiet { --c: var(--faint) } .ink { --c: var(--ink) }

* { box-sizing: border-box; margin: 0; print-color-adjust: exact }
body {
  max-width: 1232px; margin: auto; padding: 0 32px; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", "Liberation Sans", Arial, sans-serif;
  font-variant-numeric: tabular-nums;
}
header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px 24px; padding: 18px 0; color: var(--soft) }
header b { margin-right: 8px; color: var(--c0); font-size: 16px }
nav { display: flex; flex-wrap: wrap; gap: 0 22px }
nav a { color: inherit; text-decoration: none }
nav a:hover { color: var(--c0) }
footer { padding: 28px 0; color: var(--soft); font-size: 12px }
section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; margin-top: 28px }
#summary { margin-top: 8px }
h1 { font-size: 32px; line-height: 1.15; letter-spacing: -.02em }
h2 { font-size: 18px; line-height: 1.2; letter-spacing: -.01em }
h3 { font-size: 14px; font-weight: 600 }
.lead { max-width: 880px; color: var(--soft); font-size: 15px }
h1 + .lead { margin: -6px 0 4px }
.lead b, .scores b, .legend b { color: var(--ink); font-weight: 600 }
code, pre { font: 12px/1.55 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace }
pre { max-height: 480px; overflow: auto; white-space: pre-wrap }

.scores, figure { border: 1px solid var(--edge); border-radius: 10px; background: var(--card) }
.scores { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); overflow: hidden }
.scores > div { padding: 14px 18px; box-shadow: 1px 0 var(--edge), 0 1px var(--edge); color: var(--soft); font-size: 13px }
.scores .value { color: var(--ink); font-size: 28px; font-weight: 600; line-height: 1.3; letter-spacing: -.02em }
.scores > :first-child .value { color: var(--c0) }
#warnings { padding: 10px 16px 10px 34px; border-radius: 10px; background: var(--warn-page); box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--c1) 35%, transparent) }
#warnings li { padding: 2px 0 }
#warnings ::marker { color: var(--c1) }

.across-2, .across-3, .across-4 { display: grid; gap: 14px; grid-template-columns: repeat(var(--across), minmax(0, 1fr)) }
.across-2 { --across: 2 } .across-3 { --across: 3 } .across-4 { --across: 4 }
figure { display: flex; flex-direction: column; gap: 8px; padding: 14px 16px; break-inside: avoid }
figcaption { margin-top: auto; color: var(--soft); font-size: 12px; line-height: 1.45 }
figure:only-child:has(.ranking) { grid-column: 1 / -1 }
.scroll { overflow-x: auto }

.plot { width: 100%; overflow: visible; fill: none }
.plot text { fill: var(--soft); font-size: 11px }
.plot .note { fill: var(--ink); stroke: var(--card); stroke-width: 3; stroke-opacity: .7; stroke-linejoin: round; paint-order: stroke }
.grid { stroke: var(--grid) }
.axis { stroke: var(--faint) }
.line { stroke: var(--c); stroke-width: 2; stroke-linejoin: round; stroke-linecap: round }
.thin { stroke-width: 1; opacity: .4 }
.fine { stroke-width: 1.2 }
.band { fill: var(--c); opacity: .2 }
.guide { stroke: var(--soft); stroke-width: 1; stroke-dasharray: 3 4 }
.area { fill: var(--c); opacity: .08 }
.dots, .bars { fill: var(--c) }
.light { fill-opacity: .55 } .faint { fill-opacity: .28 }
.ring { fill: var(--card); stroke: var(--c1); stroke-width: 2.5 }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 0; list-style: none; color: var(--soft); font-size: 12px }
.legend i { display: inline-block; width: 14px; height: 3px; margin: 0 6px 3px 0; border-radius: 2px; background: var(--c) }

table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 13px }
th, td { overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap; font-weight: 400 }
thead th, .role { color: var(--soft); font-size: 12px }
th > span, .values span { color: var(--soft) }
.number { width: 72px; text-align: right }
.none { color: var(--faint) }
.high { color: var(--warn); font-weight: 600 }
mark { padding: 1px 7px; border-radius: 9px; background: var(--grid); color: var(--soft); font-size: 11px }
mark.label { background: var(--c0); color: var(--card) }

.ranking th, .ranking td { padding: 2px 0 2px 10px }
.ranking th:first-child { width: 30%; padding-left: 0 }
.ranking th, .values { white-space: normal }
.ranking .number { width: 64px }
.stretched { flex: 1 }
.weights th:first-child { width: 64% }
.classes { table-layout: auto } .classes th:first-child { max-width: 0 } .classes .number { width: 52px }
.track { position: relative; display: block; height: 12px }
.track i { display: block; height: 100%; border-radius: 0 3px 3px 0; background: var(--c) }
.track u { position: absolute; top: 5px; height: 2px; background: var(--ink) }

.listing { min-width: 860px }
.listing th, .listing td { padding: 5px 18px 5px 0; border-top: 1px solid var(--grid) }
.listing thead th { border: 0 }
.listing .number { width: 86px } .fields .number { width: 78px }
.listing th:first-child { width: 18% } .collisions th:first-child { width: 22% }
.listing th[scope] { font-weight: 600; white-space: normal }
.fields th:nth-child(2) { width: 138px } .fields th:nth-child(6) { width: 138px }
.spark, .stack { display: flex; width: 120px; height: 20px }
.stack { height: 12px; overflow: hidden; border-radius: 3px; background: var(--grid) }
.stack i { flex: none; border-right: 1px solid var(--card); background: var(--c2) }

.confusion { border-collapse: separate; border-spacing: 3px }
.confusion th, .confusion td { text-align: center }
.confusion th { font-size: 12px }
.confusion th > span { color: inherit }
.confusion tr > :first-child { width: 24%; padding-right: 5px; text-align: right }
.confusion td[style] { border-radius: 6px; background: color-mix(in srgb, var(--c) calc(4% + sqrt(var(--share)) * 44%), transparent) }
.confusion td.none { background: var(--page) }
.roomy td[style] { height: 84px; font-size: 16px; font-weight: 600 }
.across-2 .roomy td[style] { height: 56px }
.roomy small { display: block; font-size: 11px; font-weight: 400 }
.dense { table-layout: auto; border-spacing: 2px; font-size: 11px }
.dense td[style] { min-width: 26px; height: 24px; border-radius: 4px }
.dense tr > :first-child { width: 20%; max-width: 0 }
.dense th[scope=col] { vertical-align: bottom }
.dense.long th[scope=col] span { display: inline-block; max-height: 84px; overflow: hidden; text-overflow: ellipsis; writing-mode: vertical-rl; rotate: 180deg }

@media (max-width: 1000px) { .across-4 { --across: 2 } }
@media screen and (max-width: 760px) { body { padding: 0 14px } .across-2, .across-3 { --across: 1 } }
@media screen and (max-width: 520px) { .across-4 { --across: 1 } }
@media print {
  :root { color-scheme: light; --page: #fff }
  body { width: 1100px; padding: 0; zoom: .64 }
  nav { display: none }
  section { display: block } section > * { margin-top: 14px }
  h1 + .lead { margin-top: 8px }
  h2 { break-after: avoid }
  pre { max-height: none }
  .across-4 { --across: 4 }
  section > figure { display: block; break-inside: auto }
}
)";

}  // namespace

Html style_sheet() { return Html::constant<kStyleSheet>(); }

}  // namespace reckon::report
