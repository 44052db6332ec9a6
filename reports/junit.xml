<?xml version="1.0" encoding="utf-8"?>
<testsuites name="ard-conformance">
{%- for suite in suites %}
  <testsuite id="{{ loop.index0 }}" name="{{ suite.name }}" package="testsuite/{{ suite.name }}" hostname="localhost" timestamp="{{ timestamp }}" tests="{{ suite.tests.len() }}" failures="{{ suite.count("failure") }}" errors="{{ suite.count("error") }}" skipped="{{ suite.count("skipped") }}" time="{{ self::seconds(suite.millis()) }}">
  {%- if !properties.is_empty() %}
    <properties>
    {%- for (name, value) in properties %}
      <property name="{{ name }}" value="{{ value }}"/>
    {%- endfor %}
    </properties>
  {%- endif %}
  {%- for test in suite.tests %}
    <testcase name="{{ test.name }}" classname="{{ suite.name }}" time="{{ self::seconds(*test.millis) }}">
    {%- if let Some(ending) = test.ending %}
      <{{ ending.element }} type="{{ ending.kind }}" message="{{ ending.message }}">{{ ending.text }}</{{ ending.element }}>
    {%- endif %}
    {%- if let Some(output) = test.output %}
      <system-out>{{ output }}</system-out>
    {%- endif -%}
    </testcase>
  {%- endfor %}
    <system-out>{{ about }}</system-out>
  </testsuite>
{%- endfor %}
</testsuites>

