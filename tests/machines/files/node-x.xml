<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x0000ffff" complete_cpuset="0x0000ffff" allowed_cpuset="0x0000ffff" nodeset="0x00000003" complete_nodeset="0x00000003" allowed_nodeset="0x00000003" gp_index="1">
    <info name="Backend" value="Synthetic"/>
    <info name="SyntheticDescription" value="pack:2 [numa(memory=8GiB)] core:4 pu:2(indexes=0,8,2,10,4,12,6,14,1,9,3,11,5,13,7,15)"/>
    <info name="hwlocVersion" value="2.9.0"/>
    <info name="ProcessName" value="lstopo-no-graphics"/>
    <object type="Package" os_index="0" cpuset="0x00005555" complete_cpuset="0x00005555" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="14">
      <object type="NUMANode" os_index="0" cpuset="0x00005555" complete_cpuset="0x00005555" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="15" local_memory="8589934592">
        <page_type size="4096" count="2097152"/>
      </object>
      <object type="Core" os_index="0" cpuset="0x00000101" complete_cpuset="0x00000101" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="4">
        <object type="PU" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="2"/>
        <object type="PU" os_index="8" cpuset="0x00000100" complete_cpuset="0x00000100" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="3"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x00000404" complete_cpuset="0x00000404" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="7">
        <object type="PU" os_index="2" cpuset="0x00000004" complete_cpuset="0x00000004" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="5"/>
        <object type="PU" os_index="10" cpuset="0x00000400" complete_cpuset="0x00000400" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="6"/>
      </object>
      <object type="Core" os_index="2" cpuset="0x00001010" complete_cpuset="0x00001010" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="10">
        <object type="PU" os_index="4" cpuset="0x00000010" complete_cpuset="0x00000010" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="8"/>
        <object type="PU" os_index="12" cpuset="0x00001000" complete_cpuset="0x00001000" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="9"/>
      </object>
      <object type="Core" os_index="3" cpuset="0x00004040" complete_cpuset="0x00004040" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="13">
        <object type="PU" os_index="6" cpuset="0x00000040" complete_cpuset="0x00000040" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="11"/>
        <object type="PU" os_index="14" cpuset="0x00004000" complete_cpuset="0x00004000" nodeset="0x00000001" complete_nodeset="0x00000001" gp_index="12"/>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x0000aaaa" complete_cpuset="0x0000aaaa" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="28">
      <object type="NUMANode" os_index="1" cpuset="0x0000aaaa" complete_cpuset="0x0000aaaa" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="29" local_memory="8589934592">
        <page_type size="4096" count="2097152"/>
      </object>
      <object type="Core" os_index="4" cpuset="0x00000202" complete_cpuset="0x00000202" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="18">
        <object type="PU" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="16"/>
        <object type="PU" os_index="9" cpuset="0x00000200" complete_cpuset="0x00000200" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="17"/>
      </object>
      <object type="Core" os_index="5" cpuset="0x00000808" complete_cpuset="0x00000808" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="21">
        <object type="PU" os_index="3" cpuset="0x00000008" complete_cpuset="0x00000008" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="19"/>
        <object type="PU" os_index="11" cpuset="0x00000800" complete_cpuset="0x00000800" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="20"/>
      </object>
      <object type="Core" os_index="6" cpuset="0x00002020" complete_cpuset="0x00002020" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="24">
        <object type="PU" os_index="5" cpuset="0x00000020" complete_cpuset="0x00000020" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="22"/>
        <object type="PU" os_index="13" cpuset="0x00002000" complete_cpuset="0x00002000" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="23"/>
      </object>
      <object type="Core" os_index="7" cpuset="0x00008080" complete_cpuset="0x00008080" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="27">
        <object type="PU" os_index="7" cpuset="0x00000080" complete_cpuset="0x00000080" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="25"/>
        <object type="PU" os_index="15" cpuset="0x00008000" complete_cpuset="0x00008000" nodeset="0x00000002" complete_nodeset="0x00000002" gp_index="26"/>
      </object>
    </object>
  </object>
  <support name="discovery.pu"/>
  <support name="discovery.numa"/>
  <support name="discovery.numa_memory"/>
  <support name="custom.exported_support"/>
</topology>
