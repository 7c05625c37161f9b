<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE testsuites>
<!-- <testcase name="commented out"/> -->
<testsuites name="all">
  <testsuite name="mill [shard 2/4]" failures="1">
    <testcase classname="mill.Wheel" name="turns &lt;a> &amp; 'b'" time="1.507,25"/>
    <testcase classname = 'mill.Wheel' name="jams">
      <failure message="Failed"><![CDATA[log line <b>
java.lang.AssertionError: 3 teeth are missing
	at org.junit.Assert.fail(Assert.java:89)
	at mill.Wheel.turn(Wheel.java:7)
	at mill.WheelTest.jams(WheelTest.java:21)]]></failure>
    </testcase>
    <testcase classname="mill.Wheel" name="slips"><flakyFailure message="wet belt"/></testcase>
    <testcase classname="mill.Wheel" name="rests" status="notrun"/>
  </testsuite>
  <testsuite name="TestSieve-20260101120000" file=".py">
    <testcase classname="TestSieve" name="test_fine" file="tests\test_sieve.py" line="3">
      <error message="failed">Traceback (most recent call last):
  File "C:\mill\tests\test_sieve.py", line 5, in test_fine
    self.assertTrue(fine)
ValueError: too coarse</error>
    </testcase>
  </testsuite>
  <testsuite name="door.spec.ts" hostname="webkit">
    <testcase classname="door.spec.ts" name="door › opens">
      <failure message="door.spec.ts:3:5 opens">  [webkit] › door.spec.ts:3:5 › door › opens

    Error: locator.click: no such button</failure>
    </testcase>
  </testsuite>
  <testsuite name="Linux-c++">
    <testcase name="grind" classname="grind" status="fail"><failure message="Failed"/><system-out>grind.c:9: error: stone is cracked</system-out></testcase>
  </testsuite>
  <testsuite name="mill::flour">
    <testcase name="weighs" classname="mill::flour"><failure message="thread 'weighs' panicked at tests/flour.rs:4:5">thread 'weighs' panicked at tests/flour.rs:4:5:
the sack is light</failure></testcase>
  </testsuite>
  <testsuite name="unloaded"><error message="cannot find the module"/></testsuite>
  <testsuite name="hollow" tests="3" failures="2"/>
</testsuites>
