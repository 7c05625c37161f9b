<assemblies>
  <assembly name="mill.dll" errors="1">
    <errors><error type="fixture-cleanup" name="Mill.Fixture"><failure><message>cannot dispose</message></failure></error></errors>
    <collection>
      <test name="Mill.Tests.Turns" type="Mill.Tests" result="Pass" time="0.5"/>
      <test name="Mill.Tests.Rests" type="Mill.Tests" result="Skip"><reason>on Sundays</reason></test>
    </collection>
  </assembly>
</assemblies>
