{# The parts of a Word document. Lengths are in twentieths of a point, and sizes in half points. #}
{% macro runs(spans, bold=false, size=none) %}
{% for text, italic in spans if text %}
<w:r><w:rPr>{% if bold %}<w:b/>{% endif %}{% if italic %}<w:i/>{% endif %}{% if size %}<w:sz w:val="{{ size }}"/>{% endif %}</w:rPr><w:t xml:space="preserve">{{ text }}</w:t></w:r>
{% endfor %}
{% endmacro %}

{% macro paragraph(style, spans, lead="", kept=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if kept %}<w:keepNext/>{% endif %}</w:pPr>{{ runs([(lead, false)], true) }}{{ runs(spans) }}</w:p>
{% endmacro %}

{% macro lines(style, texts) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/></w:pPr>
{% for text in texts %}{% if not loop.first %}<w:r><w:br/></w:r>{% endif %}{{ runs([(text, false)]) }}{% endfor %}
</w:p>
{% endmacro %}

{% macro caption(style, kind, number, title) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/><w:keepNext/></w:pPr>{{ runs([(kind ~ " ", false)], true) }}
<w:r><w:fldChar w:fldCharType="begin"/></w:r>
<w:r><w:rPr><w:b/></w:rPr><w:instrText xml:space="preserve"> SEQ {{ kind }} \* ARABIC </w:instrText></w:r>
<w:r><w:fldChar w:fldCharType="separate"/></w:r>{{ runs([(number, false)], true) }}<w:r><w:fldChar w:fldCharType="end"/></w:r>
<w:r><w:br/></w:r>{{ runs([(title, true)]) }}</w:p>
{% endmacro %}

{% macro rule(side) %}<w:{{ side }} w:val="single" w:sz="6" w:space="0" w:color="auto"/>{% endmacro %}

{% macro table(style, widths, margin, size, rows) %}
<w:tbl><w:tblPr><w:tblW w:w="{{ widths | sum }}" w:type="dxa"/>
<w:tblBorders>{{ rule("top") }}{{ rule("bottom") }}</w:tblBorders><w:tblLayout w:type="fixed"/>
<w:tblCellMar><w:left w:w="{{ margin }}" w:type="dxa"/><w:right w:w="{{ margin }}" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ width }}"/>{% endfor %}</w:tblGrid>
{% for row in rows %}
<w:tr><w:trPr><w:cantSplit/>{% if row.is_header %}<w:tblHeader/>{% endif %}</w:trPr>
{% for cell in row.cells %}
<w:tc><w:tcPr><w:tcW w:w="{{ cell.width }}" w:type="dxa"/>
{% if cell.span > 1 %}<w:gridSpan w:val="{{ cell.span }}"/>{% endif %}
{% if cell.rule == "cell" %}<w:tcBorders>{{ rule("bottom") }}</w:tcBorders>{% endif %}
{% if row.is_header %}<w:vAlign w:val="bottom"/>{% endif %}
</w:tcPr><w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if row.is_kept %}<w:keepNext/>{% endif %}
{% if cell.rule == "text" %}<w:pBdr>{{ rule("bottom") }}</w:pBdr>{% endif %}
<w:ind w:left="{{ cell.left }}" w:right="{{ cell.right }}"/><w:jc w:val="{{ cell.align }}"/></w:pPr>
{{ runs(cell.spans, row.is_total, size) }}</w:p></w:tc>
{% endfor %}
</w:tr>
{% endfor %}
</w:tbl>
{% endmacro %}
