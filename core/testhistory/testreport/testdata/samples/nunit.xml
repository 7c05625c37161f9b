<test-run result="Failed">
  <test-suite fullname="Mill.Tests" result="Failed" label="Error" site="TearDown">
    <failure><message>TearDown: the sluice stayed open</message></failure>
    <test-case fullname="Mill.Tests.Turns(1.5,&quot;a.b)&quot;)" result="Passed" duration="0.25"/>
    <test-case fullname="Mill.Tests.Jams" result="Failed" label="Invalid"><reason><message>No arguments were given</message></reason></test-case>
  </test-suite>
</test-run>
