<?xml version="1.0"?>
<trace-query-result>
<node><schema name="time-profile"><col><mnemonic>time</mnemonic></col><col><mnemonic>thread</mnemonic></col><col><mnemonic>weight</mnemonic></col><col><mnemonic>stack</mnemonic></col></schema>
<row><sample-time id="1">1000000</sample-time><thread id="2" fmt="Main Thread  0xb (My App, pid: 41)"><tid id="3">11</tid><process id="4" fmt="My App (41)"><pid id="5">41</pid></process></thread><weight id="6">1000000</weight><backtrace id="7"><frame id="8" name="0x100001081" addr="0x100001081"><binary id="9" name="My App" UUID="00112233-4455-6677-8899-AABBCCDDEEFF" arch="arm64" load-addr="0x100000000" path="/Applications/My App.app/Contents/MacOS/My App"/></frame><frame id="10" name="0x100001080" addr="0x100001080"><binary ref="9"/></frame><frame id="11" name="main" addr="0x100001020"><binary ref="9"/></frame></backtrace></row>
<row><sample-time id="12">2000000</sample-time><thread ref="2"/><weight ref="6"/><backtrace ref="7"/></row>
<row><sample-time id="13">3000000</sample-time><thread ref="2"/><weight ref="6"/><backtrace ref="7"/></row>
<row><sample-time id="14">4000000</sample-time><thread ref="2"/><weight ref="6"/><backtrace ref="7"/></row>
<row><sample-time id="15">5000000</sample-time><thread ref="2"/><weight ref="6"/><backtrace ref="7"/></row>
<row><sample-time id="16">6000000</sample-time><thread ref="2"/><weight ref="6"/><backtrace ref="7"/></row>
<row><sample-time ref="12"/><thread id="17" fmt="Pool: worker #2 (0xc) (My App, pid: 41)"><tid id="18">12</tid><process ref="4"/></thread><weight ref="6"/><tagged-backtrace id="19"><frame id="20" name="main" addr="0x100001001"><binary ref="9"/></frame></tagged-backtrace></row>
<row><sample-time ref="13"/><thread ref="17"/><weight ref="6"/><tagged-backtrace ref="19"/></row>
</node></trace-query-result>
